# A token for the local account shop-deployer, kept fresh under the key token of the Secret shop-deployer.
# Declare that account with apiKey in argocd-cm. The config's account must be allowed to get and update it.
apiVersion: accounts.m.argocd.crossplane.io/v1alpha1
kind: AccountToken
metadata:
  namespace: shop
  name: shop-deployer
spec:
  forProvider:
    account: shop-deployer
    expiresIn: 30d
    renewBefore: 7d
  writeConnectionSecretToRef:
    name: shop-deployer
