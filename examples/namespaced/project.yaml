# What the team's Applications may deploy, from where and to where.
# Argo CD's names are shared by all namespaces: the annotation crossplane.io/external-name sets another than this one.
apiVersion: projects.m.argocd.crossplane.io/v1alpha1
kind: Project
metadata:
  namespace: shop
  name: shop
spec:
  forProvider:
    description: The online shop
    # A reference waits until its target exists in Argo CD. sourceRepos and server take plain URLs instead.
    sourceReposRefs:
      - name: shop
    destinations:
      - serverRef:
          name: staging
        namespace: shop-*
    # CreateNamespace=true needs this.
    clusterResourceWhitelist:
      - group: ""
        kind: Namespace
    roles:
      - name: ci
        policies:
          - p, proj:shop:ci, applications, get, shop/*, allow
          - p, proj:shop:ci, applications, sync, shop/*, allow
