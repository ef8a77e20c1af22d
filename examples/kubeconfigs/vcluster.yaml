# vcluster writes this Secret itself, as vc-<name>, with an address that works only through a port-forward. The override
# leads to its Service. Argo CD gets the certificate, and the provider warns before that expires.
apiVersion: v1
kind: Secret
metadata:
  namespace: fleet
  name: vc-edge
stringData:
  config: |
    apiVersion: v1
    kind: Config
    clusters:
    - cluster:
        certificate-authority-data: <the CA, in base64>
        server: https://localhost:8443
      name: kubernetes
    contexts:
    - context:
        cluster: kubernetes
        user: kubernetes-super-admin
      name: kubernetes-super-admin@kubernetes
    current-context: kubernetes-super-admin@kubernetes
    preferences: {}
    users:
    - name: kubernetes-super-admin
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
      kubeconfigSecretRef: {name: vc-edge, key: config}
      kubeconfigOverrides:
        server: https://edge.vclusters.svc:443
        tlsServerName: localhost
