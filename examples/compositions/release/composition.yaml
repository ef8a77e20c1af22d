# Promotes a version through staging to production. Both Applications get it at once, and production's dependsOn holds it
# back until staging has synced it and is healthy.
# It needs the Function function-patch-and-transform, and a ClusterProviderConfig named default.
#
# Neither stage has an automated sync. The version is also the value of the annotation that asks for one.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: releases.platform.example.org
spec:
  compositeTypeRef:
    apiVersion: platform.example.org/v1alpha1
    kind: Release
  mode: Pipeline
  pipeline:
    - step: resources
      functionRef:
        name: function-patch-and-transform
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        patchSets:
          - name: version
            patches:
              - type: FromCompositeFieldPath
                fromFieldPath: spec.chart.repoURL
                toFieldPath: spec.forProvider.source.repoURL
              - type: FromCompositeFieldPath
                fromFieldPath: spec.chart.path
                toFieldPath: spec.forProvider.source.path
              - type: FromCompositeFieldPath
                fromFieldPath: spec.version
                toFieldPath: spec.forProvider.source.targetRevision
              - type: FromCompositeFieldPath
                fromFieldPath: spec.version
                toFieldPath: metadata.annotations[argocd.crossplane.io/sync-requested-at]
        resources:
          - name: project
            base:
              apiVersion: projects.m.argocd.crossplane.io/v1alpha1
              kind: Project
              spec:
                forProvider:
                  description: The stages of one release
                  destinations:
                    - server: https://kubernetes.default.svc
                    - server: https://kubernetes.default.svc
                  clusterResourceWhitelist:
                    - group: ""
                      kind: Namespace
            patches:
              - type: FromCompositeFieldPath
                fromFieldPath: spec.chart.repoURL
                toFieldPath: spec.forProvider.sourceRepos[0]
              # Argo CD has one set of names for all namespaces. A dot, which no namespace has, keeps them apart.
              - type: CombineFromComposite
                toFieldPath: metadata.annotations[crossplane.io/external-name]
                combine:
                  variables: [{fromFieldPath: metadata.namespace}, {fromFieldPath: metadata.name}]
                  strategy: string
                  string:
                    fmt: "%s.%s.stages"
              - type: CombineFromComposite
                toFieldPath: spec.forProvider.destinations[0].namespace
                combine:
                  variables: [{fromFieldPath: metadata.namespace}]
                  strategy: string
                  string:
                    fmt: "%s-staging"
              - type: CombineFromComposite
                toFieldPath: spec.forProvider.destinations[1].namespace
                combine:
                  variables: [{fromFieldPath: metadata.namespace}]
                  strategy: string
                  string:
                    fmt: "%s-production"

          - name: staging
            base:
              apiVersion: applications.m.argocd.crossplane.io/v1alpha1
              kind: Application
              spec:
                forProvider:
                  readiness: Synced
                  projectSelector:
                    matchControllerRef: true
                  destination:
                    server: https://kubernetes.default.svc
                  valuesFrom:
                    - secretKeyRef: {key: host}
                      targetPath: database.host
                  syncPolicy:
                    syncOptions: [CreateNamespace=true]
                  syncRequest:
                    prune: true
            patches:
              - type: PatchSet
                patchSetName: version
              - type: CombineFromComposite
                toFieldPath: metadata.name
                combine:
                  variables: [{fromFieldPath: metadata.name}]
                  strategy: string
                  string:
                    fmt: "%s-staging"
              - type: CombineFromComposite
                toFieldPath: metadata.annotations[crossplane.io/external-name]
                combine:
                  variables: [{fromFieldPath: metadata.namespace}, {fromFieldPath: metadata.name}]
                  strategy: string
                  string:
                    fmt: "%s.%s.staging"
              - type: CombineFromComposite
                toFieldPath: spec.forProvider.destination.namespace
                combine:
                  variables: [{fromFieldPath: metadata.namespace}]
                  strategy: string
                  string:
                    fmt: "%s-staging"
              - type: CombineFromComposite
                toFieldPath: spec.forProvider.valuesFrom[0].secretKeyRef.name
                combine:
                  variables: [{fromFieldPath: metadata.name}]
                  strategy: string
                  string:
                    fmt: "%s-staging-database"
              - type: ToCompositeFieldPath
                fromFieldPath: status.atProvider.deployed.targetRevision
                toFieldPath: status.staging

          - name: production
            base:
              apiVersion: applications.m.argocd.crossplane.io/v1alpha1
              kind: Application
              spec:
                forProvider:
                  readiness: Synced
                  dependsOn:
                    - sameRevision: true
                  projectSelector:
                    matchControllerRef: true
                  destination:
                    server: https://kubernetes.default.svc
                  valuesFrom:
                    - secretKeyRef: {key: host}
                      targetPath: database.host
                  syncPolicy:
                    syncOptions: [CreateNamespace=true]
                  syncRequest:
                    prune: true
            patches:
              - type: PatchSet
                patchSetName: version
              - type: CombineFromComposite
                toFieldPath: metadata.name
                combine:
                  variables: [{fromFieldPath: metadata.name}]
                  strategy: string
                  string:
                    fmt: "%s-production"
              - type: CombineFromComposite
                toFieldPath: metadata.annotations[crossplane.io/external-name]
                combine:
                  variables: [{fromFieldPath: metadata.namespace}, {fromFieldPath: metadata.name}]
                  strategy: string
                  string:
                    fmt: "%s.%s.production"
              - type: CombineFromComposite
                toFieldPath: spec.forProvider.destination.namespace
                combine:
                  variables: [{fromFieldPath: metadata.namespace}]
                  strategy: string
                  string:
                    fmt: "%s-production"
              - type: CombineFromComposite
                toFieldPath: spec.forProvider.valuesFrom[0].secretKeyRef.name
                combine:
                  variables: [{fromFieldPath: metadata.name}]
                  strategy: string
                  string:
                    fmt: "%s-production-database"
              - type: CombineFromComposite
                toFieldPath: spec.forProvider.dependsOn[0].name
                combine:
                  variables: [{fromFieldPath: metadata.name}]
                  strategy: string
                  string:
                    fmt: "%s-staging"
              - type: ToCompositeFieldPath
                fromFieldPath: status.atProvider.deployed.targetRevision
                toFieldPath: status.production
