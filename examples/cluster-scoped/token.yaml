# A token for the project's role ci, kept fresh under the key token of the Secret platform-ci.
apiVersion: projects.argocd.crossplane.io/v1alpha1
kind: Token
metadata:
  name: platform-ci
spec:
  forProvider:
    projectRef:
      name: platform
    role: ci
    expiresIn: 30d
    renewBefore: 7d
  writeConnectionSecretToRef:
    namespace: crossplane-system
    name: platform-ci
