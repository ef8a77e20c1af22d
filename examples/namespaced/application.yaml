# Deploys one folder of the repository, as the team's own account.
apiVersion: applications.m.argocd.crossplane.io/v1alpha1
kind: Application
metadata:
  namespace: shop
  name: storefront
spec:
  providerConfigRef:
    kind: ProviderConfig
    name: shop
  forProvider:
    labels:
      team: shop
    projectRef:
      name: shop
    source:
      repoURLRef:
        name: shop
      path: storefront
      targetRevision: main
    destination:
      serverRef:
        name: staging
      namespace: shop-storefront
    syncPolicy:
      automated:
        prune: true
        selfHeal: true
      syncOptions:
        - CreateNamespace=true
    # Ready only when it is in sync as well as healthy.
    readiness: Synced
