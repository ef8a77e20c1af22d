# Onboards a team: a Project with a role, the team's Repository, a Token for that role, and an Application.
# It needs the Function function-patch-and-transform, and a ClusterProviderConfig named default.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: teams.platform.example.org
spec:
  compositeTypeRef:
    apiVersion: platform.example.org/v1alpha1
    kind: Team
  mode: Pipeline
  pipeline:
    - step: resources
      functionRef:
        name: function-patch-and-transform
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        patchSets:
          # Argo CD has one set of names for all namespaces. A dot, which no namespace has, keeps them apart.
          - name: external-name
            patches:
              - type: CombineFromComposite
                toFieldPath: metadata.annotations[crossplane.io/external-name]
                combine:
                  variables: [{fromFieldPath: metadata.namespace}, {fromFieldPath: metadata.name}]
                  strategy: string
                  string:
                    fmt: "%s.%s"
        writeConnectionSecretToRef:
          patches:
            - type: CombineFromComposite
              toFieldPath: name
              combine:
                variables: [{fromFieldPath: metadata.name}]
                strategy: string
                string:
                  fmt: "%s-argocd"
        resources:
          - name: project
            base:
              apiVersion: projects.m.argocd.crossplane.io/v1alpha1
              kind: Project
              spec:
                forProvider:
                  destinations:
                    - server: https://kubernetes.default.svc
                  roles:
                    - name: ci
                      description: The team's pipelines
            patches:
              - type: PatchSet
                patchSetName: external-name
              - type: FromCompositeFieldPath
                fromFieldPath: spec.repository.url
                toFieldPath: spec.forProvider.sourceRepos[0]
              - type: FromCompositeFieldPath
                fromFieldPath: metadata.namespace
                toFieldPath: spec.forProvider.destinations[0].namespace
              - type: CombineFromComposite
                toFieldPath: spec.forProvider.roles[0].policies[0]
                combine:
                  variables: [{fromFieldPath: metadata.namespace}, {fromFieldPath: metadata.name}]
                  strategy: string
                  string:
                    fmt: "p, proj:%[1]s.%[2]s:ci, applications, get, %[1]s.%[2]s/*, allow"
              - type: CombineFromComposite
                toFieldPath: spec.forProvider.roles[0].policies[1]
                combine:
                  variables: [{fromFieldPath: metadata.namespace}, {fromFieldPath: metadata.name}]
                  strategy: string
                  string:
                    fmt: "p, proj:%[1]s.%[2]s:ci, applications, sync, %[1]s.%[2]s/*, allow"

          # A selector resolves once its target exists in Argo CD, which puts the creations in order.
          - name: repository
            base:
              apiVersion: repositories.m.argocd.crossplane.io/v1alpha1
              kind: Repository
              spec:
                forProvider:
                  type: git
                  projectSelector:
                    matchControllerRef: true
            patches:
              - type: FromCompositeFieldPath
                fromFieldPath: spec.repository.url
                toFieldPath: spec.forProvider.repo
              - type: FromCompositeFieldPath
                fromFieldPath: spec.repository.username
                toFieldPath: spec.forProvider.username
              - type: FromCompositeFieldPath
                fromFieldPath: spec.repository.passwordSecretRef
                toFieldPath: spec.forProvider.passwordRef

          - name: token
            base:
              apiVersion: projects.m.argocd.crossplane.io/v1alpha1
              kind: Token
              spec:
                forProvider:
                  projectSelector:
                    matchControllerRef: true
                  role: ci
                  expiresIn: 30d
                  renewBefore: 7d
            patches:
              - type: CombineFromComposite
                toFieldPath: spec.writeConnectionSecretToRef.name
                combine:
                  variables: [{fromFieldPath: metadata.uid}]
                  strategy: string
                  string:
                    fmt: "token-%s"
            connectionDetails:
              - name: ARGOCD_AUTH_TOKEN
                type: FromConnectionSecretKey
                fromConnectionSecretKey: token

          - name: application
            base:
              apiVersion: applications.m.argocd.crossplane.io/v1alpha1
              kind: Application
              spec:
                forProvider:
                  readiness: Synced
                  projectSelector:
                    matchControllerRef: true
                  source:
                    repoURLSelector:
                      matchControllerRef: true
                      # Follows the Repository when the team's URL changes.
                      policy:
                        resolve: Always
                  destination:
                    server: https://kubernetes.default.svc
                  syncPolicy:
                    automated:
                      prune: true
                      selfHeal: true
            patches:
              - type: PatchSet
                patchSetName: external-name
              - type: FromCompositeFieldPath
                fromFieldPath: spec.repository.path
                toFieldPath: spec.forProvider.source.path
              - type: FromCompositeFieldPath
                fromFieldPath: spec.repository.revision
                toFieldPath: spec.forProvider.source.targetRevision
              - type: FromCompositeFieldPath
                fromFieldPath: metadata.namespace
                toFieldPath: spec.forProvider.destination.namespace
