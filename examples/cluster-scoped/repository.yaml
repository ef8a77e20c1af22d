# A private Git repository.
#
#   kubectl -n crossplane-system create secret generic git --from-file=password
apiVersion: repositories.argocd.crossplane.io/v1alpha1
kind: Repository
metadata:
  name: platform
spec:
  forProvider:
    repo: https://git.example.com/platform/manifests.git
    type: git
    username: argocd
    passwordRef:
      namespace: crossplane-system
      name: git
      key: password
