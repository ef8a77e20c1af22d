# Credentials that the source hydrator pushes with, to every repository under one URL. They need Argo CD 3.2.
#
#   kubectl -n shop create secret generic git-push --from-file=password
apiVersion: repositories.m.argocd.crossplane.io/v1alpha1
kind: WriteRepositoryCredentials
metadata:
  namespace: shop
  name: shop
spec:
  forProvider:
    url: https://git.example.com/shop/
    username: argocd
    passwordRef:
      name: git-push
      key: password
