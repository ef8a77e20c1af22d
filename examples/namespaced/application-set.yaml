# One Application for each service in the list, as the team's own account.
apiVersion: applicationsets.m.argocd.crossplane.io/v1alpha1
kind: ApplicationSet
metadata:
  namespace: shop
  name: services
spec:
  providerConfigRef:
    kind: ProviderConfig
    name: shop
  forProvider:
    goTemplate: true
    generators:
      - list:
          elements:
            - service: cart
            - service: search
    template:
      metadata:
        name: "shop-{{.service}}"
      spec:
        projectRef:
          name: shop
        source:
          repoURLRef:
            name: shop
          path: "{{.service}}"
          targetRevision: main
        destination:
          serverRef:
            name: staging
          namespace: "shop-{{.service}}"
        syncPolicy:
          automated:
            prune: true
          syncOptions:
            - CreateNamespace=true
