# A repository that the source hydrator pushes to. Argo CD's hydrator must be switched on.
#
#   kubectl -n crossplane-system create secret generic git-push --from-file=password
apiVersion: repositories.argocd.crossplane.io/v1alpha1
kind: WriteRepository
metadata:
  name: platform
spec:
  forProvider:
    repo: https://git.example.com/platform/manifests.git
    projectRef:
      name: platform
    username: argocd
    passwordRef:
      namespace: crossplane-system
      name: git-push
      key: password
