# Credentials for every repository under one URL that has none of its own.
#
#   kubectl -n crossplane-system create secret generic git --from-file=password
apiVersion: repositories.argocd.crossplane.io/v1alpha1
kind: RepositoryCredentials
metadata:
  name: platform
spec:
  forProvider:
    url: https://git.example.com/platform/
    username: argocd
    passwordRef:
      namespace: crossplane-system
      name: git
      key: password
