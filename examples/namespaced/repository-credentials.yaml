# Credentials for every repository under one URL that has none of its own.
#
#   kubectl -n shop create secret generic git --from-file=password --from-file=ca.crt
apiVersion: repositories.m.argocd.crossplane.io/v1alpha1
kind: RepositoryCredentials
metadata:
  namespace: shop
  name: shop
spec:
  forProvider:
    url: https://git.example.com/shop/
    username: argocd
    passwordRef:
      name: git
      key: password
