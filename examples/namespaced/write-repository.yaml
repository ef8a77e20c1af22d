# A repository that the source hydrator pushes to. Argo CD's hydrator must be switched on.
#
#   kubectl -n shop create secret generic git-push --from-file=password
apiVersion: repositories.m.argocd.crossplane.io/v1alpha1
kind: WriteRepository
metadata:
  namespace: shop
  name: shop
spec:
  forProvider:
    repo: https://git.example.com/shop/manifests.git
    projectRef:
      name: shop
    username: argocd
    passwordRef:
      name: git-push
      key: password
