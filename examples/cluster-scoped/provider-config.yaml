# How to reach Argo CD. A resource that names no config uses the one called default.
#
#   kubectl -n crossplane-system create secret generic argocd \
#     --from-literal=token="$(argocd account generate-token --account crossplane)" --from-file=ca.crt
apiVersion: argocd.crossplane.io/v1alpha1
kind: ProviderConfig
metadata:
  name: default
spec:
  serverAddr: argocd.example.com:443
  # Leave this out if a public authority issued the server's certificate.
  caSecretRef:
    namespace: crossplane-system
    name: argocd
    key: ca.crt
  credentials:
    source: Secret
    secretRef:
      namespace: crossplane-system
      name: argocd
      key: token
