# Onboards a new cluster from its connection Secret, and puts add-ons on it. Argo CD gets only the token of an account
# that the provider makes there, so the kubeconfig must hold a token or a client certificate.
# It needs the Function function-patch-and-transform, and a ClusterProviderConfig named default.
#
# It needs no Usage: the Cluster and the Project both wait for the Application to go, so the add-ons are removed.
# The drain does the same for whatever ApplicationSets have deployed because of the cluster's labels.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: workloadclusters.platform.example.org
spec:
  compositeTypeRef:
    apiVersion: platform.example.org/v1alpha1
    kind: WorkloadCluster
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
                    fmt: "%s.%s.addons"
        resources:
          # Its external name is the provider's to set, so the name goes into the spec.
          - name: cluster
            base:
              apiVersion: cluster.m.argocd.crossplane.io/v1alpha1
              kind: Cluster
              spec:
                forProvider:
                  drain: true
                  config:
                    serviceAccount: {}
            patches:
              - type: CombineFromComposite
                toFieldPath: spec.forProvider.name
                combine:
                  variables: [{fromFieldPath: metadata.namespace}, {fromFieldPath: metadata.name}]
                  strategy: string
                  string:
                    fmt: "%s.%s"
              - type: FromCompositeFieldPath
                fromFieldPath: spec.kubeconfigSecretRef
                toFieldPath: spec.forProvider.config.kubeconfigSecretRef
              - type: FromCompositeFieldPath
                fromFieldPath: spec.labels
                toFieldPath: spec.forProvider.labels

          - name: project
            base:
              apiVersion: projects.m.argocd.crossplane.io/v1alpha1
              kind: Project
              spec:
                forProvider:
                  description: The add-ons of one cluster
                  destinations:
                    - namespace: "*"
                      serverSelector:
                        matchControllerRef: true
                  clusterResourceWhitelist:
                    - group: "*"
                      kind: "*"
            patches:
              - type: PatchSet
                patchSetName: external-name
              - type: FromCompositeFieldPath
                fromFieldPath: spec.addons.repoURL
                toFieldPath: spec.forProvider.sourceRepos[0]

          - name: addons
            base:
              apiVersion: applications.m.argocd.crossplane.io/v1alpha1
              kind: Application
              spec:
                forProvider:
                  readiness: Synced
                  projectSelector:
                    matchControllerRef: true
                  source:
                    directory:
                      recurse: true
                  destination:
                    namespace: kube-system
                    serverSelector:
                      matchControllerRef: true
                  syncPolicy:
                    automated:
                      prune: true
                      selfHeal: true
            patches:
              - type: PatchSet
                patchSetName: external-name
              - type: FromCompositeFieldPath
                fromFieldPath: spec.addons.repoURL
                toFieldPath: spec.forProvider.source.repoURL
              - type: FromCompositeFieldPath
                fromFieldPath: spec.addons.path
                toFieldPath: spec.forProvider.source.path
              - type: FromCompositeFieldPath
                fromFieldPath: spec.addons.revision
                toFieldPath: spec.forProvider.source.targetRevision
