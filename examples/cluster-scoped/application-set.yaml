# Puts monitoring on every cluster that has the label environment=production.
apiVersion: applicationsets.argocd.crossplane.io/v1alpha1
kind: ApplicationSet
metadata:
  name: monitoring
spec:
  forProvider:
    goTemplate: true
    generators:
      - clusters:
          selector:
            matchLabels:
              environment: production
    template:
      metadata:
        name: "monitoring-{{.name}}"
      spec:
        projectRef:
          name: platform
        source:
          repoURLRef:
            name: platform
          path: monitoring
          targetRevision: main
        destination:
          server: "{{.server}}"
          namespace: platform-monitoring
        syncPolicy:
          automated:
            prune: true
          syncOptions:
            - CreateNamespace=true
