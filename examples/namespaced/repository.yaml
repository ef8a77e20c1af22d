# A private Git repository.
#
#   kubectl -n shop create secret generic git --from-file=password --from-file=ca.crt
apiVersion: repositories.m.argocd.crossplane.io/v1alpha1
kind: Repository
metadata:
  namespace: shop
  name: shop
spec:
  forProvider:
    repo: https://git.example.com/shop/manifests.git
    type: git
    username: argocd
    passwordRef:
      name: git
      key: password
