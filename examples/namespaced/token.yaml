# A token for the project's role ci, kept fresh under the key token of the Secret shop-ci.
apiVersion: projects.m.argocd.crossplane.io/v1alpha1
kind: Token
metadata:
  namespace: shop
  name: shop-ci
spec:
  forProvider:
    projectRef:
      name: shop
    role: ci
    expiresIn: 30d
    renewBefore: 7d
  writeConnectionSecretToRef:
    name: shop-ci
