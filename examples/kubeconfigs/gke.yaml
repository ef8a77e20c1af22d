# Google GKE, as `gcloud container clusters get-credentials` writes it. Argo CD's pods lack the plugin, so the manifest
# names the one that they have, which uses Workload Identity. The kubeconfig gives the address and the CA.
apiVersion: v1
kind: Secret
metadata:
  namespace: fleet
  name: edge-kubeconfig
stringData:
  kubeconfig: |
    apiVersion: v1
    kind: Config
    clusters:
    - cluster:
        certificate-authority-data: <the CA, in base64>
        server: https://203.0.113.10
      name: gke_shop-project_europe-west1_edge
    contexts:
    - context:
        cluster: gke_shop-project_europe-west1_edge
        user: gke_shop-project_europe-west1_edge
      name: gke_shop-project_europe-west1_edge
    current-context: gke_shop-project_europe-west1_edge
    preferences: {}
    users:
    - name: gke_shop-project_europe-west1_edge
      user:
        exec:
          apiVersion: client.authentication.k8s.io/v1beta1
          command: gke-gcloud-auth-plugin
          provideClusterInfo: true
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
      execProviderConfig:
        apiVersion: client.authentication.k8s.io/v1beta1
        command: argocd-k8s-auth
        args: [gcp]
