# Registers a cluster by its address, its CA and a ServiceAccount's token.
#
#   kubectl -n shop create secret generic staging --from-file=token --from-file=ca.crt
apiVersion: cluster.m.argocd.crossplane.io/v1alpha1
kind: Cluster
metadata:
  namespace: shop
  name: staging
spec:
  forProvider:
    name: staging
    server: https://staging.example.com:6443
    config:
      bearerTokenSecretRef:
        name: staging
        key: token
      tlsClientConfig:
        caDataSecretRef:
          name: staging
          key: ca.crt
