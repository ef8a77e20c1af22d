# The authority that issued a Git host's TLS certificate. It is sent again whenever the Secret changes.
#
#   kubectl -n shop create secret generic git --from-file=password --from-file=ca.crt
apiVersion: repositories.m.argocd.crossplane.io/v1alpha1
kind: RepositoryCertificate
metadata:
  namespace: shop
  name: git-tls
spec:
  forProvider:
    serverName: git.example.com
    certType: https
    certDataSecretRef:
      name: git
      key: ca.crt
