# A provider that is given only a password mints its own token, and renews it.
# The account needs the capabilities login and apiKey, and no policy line for this.
#
#   kubectl -n crossplane-system create secret generic argocd-login --from-file=password
# Both configs read ca.crt from the Secret argocd of provider-config.yaml.
apiVersion: argocd.crossplane.io/v1alpha1
kind: ProviderConfig
metadata:
  name: login
spec:
  serverAddr: argocd.example.com:443
  caSecretRef:
    namespace: crossplane-system
    name: argocd
    key: ca.crt
  credentials:
    source: Secret
    username: crossplane
    secretRef:
      namespace: crossplane-system
      name: argocd-login
      key: password
---
apiVersion: accounts.argocd.crossplane.io/v1alpha1
kind: AccountToken
metadata:
  name: crossplane
spec:
  forProvider:
    account: crossplane
    expiresIn: 30d
    renewBefore: 7d
  providerConfigRef:
    name: login
  writeConnectionSecretToRef:
    namespace: crossplane-system
    name: argocd-minted
---
# Other resources can name this config. The AccountToken cannot, since a renewal revokes the token for a moment.
apiVersion: argocd.crossplane.io/v1alpha1
kind: ProviderConfig
metadata:
  name: minted
spec:
  serverAddr: argocd.example.com:443
  caSecretRef:
    namespace: crossplane-system
    name: argocd
    key: ca.crt
  credentials:
    source: Secret
    secretRef:
      namespace: crossplane-system
      name: argocd-minted
      key: token
