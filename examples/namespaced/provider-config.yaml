# One team's own account in Argo CD. It serves only this namespace, and reads Secrets only there.
#
#   kubectl create namespace shop
#   kubectl -n shop create secret generic argocd \
#     --from-literal=token="$(argocd account generate-token --account shop)" --from-file=ca.crt
# Make the account shop first, as docs/argocd-account.md describes.
apiVersion: m.argocd.crossplane.io/v1alpha1
kind: ProviderConfig
metadata:
  namespace: shop
  name: shop
spec:
  serverAddr: argocd.example.com:443
  # Leave this out if a public authority issued the server's certificate.
  caSecretRef:
    name: argocd
    key: ca.crt
  credentials:
    source: Secret
    secretRef:
      name: argocd
      key: token
