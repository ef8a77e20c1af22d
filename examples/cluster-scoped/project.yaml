# What the project's Applications may deploy, from where and to where.
# A field that is never declared here keeps whatever value it has in Argo CD.
apiVersion: projects.argocd.crossplane.io/v1alpha1
kind: Project
metadata:
  name: platform
spec:
  forProvider:
    description: Services that every team relies on
    # A reference waits until its target exists in Argo CD. sourceRepos and server take plain URLs instead.
    sourceReposRefs:
      - name: platform
    destinations:
      - serverRef:
          name: production
        namespace: platform-*
    # CreateNamespace=true needs this.
    clusterResourceWhitelist:
      - group: ""
        kind: Namespace
    roles:
      - name: ci
        policies:
          - p, proj:platform:ci, applications, get, platform/*, allow
          - p, proj:platform:ci, applications, sync, platform/*, allow
