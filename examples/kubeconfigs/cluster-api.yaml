# Cluster API writes this Secret itself, as <cluster>-kubeconfig, with an administrator's certificate. The provider makes
# Argo CD's account with that.
apiVersion: v1
kind: Secret
metadata:
  namespace: fleet
  name: edge-kubeconfig
stringData:
  value: |
    apiVersion: v1
    kind: Config
    clusters:
    - cluster:
        certificate-authority-data: <the CA, in base64>
        server: https://edge.example.com:6443
      name: edge
    contexts:
    - context:
        cluster: edge
        user: edge-admin
      name: edge-admin@edge
    current-context: edge-admin@edge
    preferences: {}
    users:
    - name: edge-admin
      user:
        client-certificate-data: <the certificate, in base64>
        client-key-data: <its key, in base64>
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
      kubeconfigSecretRef: {name: edge-kubeconfig, key: value}
      serviceAccount: {}
