# Credentials that the source hydrator pushes with, to every repository under one URL. They need Argo CD 3.2.
#
#   kubectl -n crossplane-system create secret generic git-push --from-file=password
apiVersion: repositories.argocd.crossplane.io/v1alpha1
kind: WriteRepositoryCredentials
metadata:
  name: platform
spec:
  forProvider:
    url: https://git.example.com/platform/
    username: argocd
    passwordRef:
      namespace: crossplane-system
      name: git-push
      key: password
