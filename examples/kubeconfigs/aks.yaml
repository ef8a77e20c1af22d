# Azure AKS with Entra ID, as `az aks get-credentials` writes it. The provider runs no command, so it makes Argo CD's
# account with a token, such as one from `kubelogin get-token`. That token may expire as soon as the Cluster is Ready.
apiVersion: v1
kind: Secret
metadata:
  namespace: fleet
  name: edge-kubeconfig
stringData:
  token: <an administrator's token>
  kubeconfig: |
    apiVersion: v1
    kind: Config
    clusters:
    - cluster:
        certificate-authority-data: <the CA, in base64>
        server: https://edge.aks.example.com:443
      name: edge
    contexts:
    - context:
        cluster: edge
        user: clusterUser_fleet_edge
      name: edge
    current-context: edge
    preferences: {}
    users:
    - name: clusterUser_fleet_edge
      user:
        exec:
          apiVersion: client.authentication.k8s.io/v1beta1
          command: kubelogin
          args: [get-token, --login, azurecli, --server-id, 6dae42f8-4368-4678-94ff-3960e28e3630]
          env: null
          provideClusterInfo: false
---
apiVersion: cluster.m.argocd.crossplane.io/v1alpha1
kind: Cluster
metadata:
  namespace: fleet
  name: edge
spec:
  forProvider:
    name: edge
    config:
      kubeconfigSecretRef: {name: edge-kubeconfig, key: kubeconfig}
      bearerTokenSecretRef: {name: edge-kubeconfig, key: token}
      serviceAccount: {}
