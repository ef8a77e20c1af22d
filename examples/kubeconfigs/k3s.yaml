# k3s, as in /etc/rancher/k3s/k3s.yaml. Its address works only on the node, so the override gives the public one. The
# server's certificate lacks that name unless k3s runs with --tls-san, but it always has localhost.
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
        server: https://127.0.0.1:6443
      name: default
    contexts:
    - context:
        cluster: default
        user: default
      name: default
    current-context: default
    preferences: {}
    users:
    - name: default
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
      kubeconfigSecretRef: {name: edge-kubeconfig, key: kubeconfig}
      kubeconfigOverrides:
        server: https://edge.example.com:6443
        tlsServerName: localhost
      serviceAccount: {}
