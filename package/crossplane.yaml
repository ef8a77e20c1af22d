apiVersion: meta.pkg.crossplane.io/v1
kind: Provider
metadata:
  name: provider-argocd
  annotations:
    meta.crossplane.io/license: Apache-2.0
    meta.crossplane.io/description: Keeps Argo CD as Kubernetes manifests declare it.
    meta.crossplane.io/readme: |
      Manages Argo CD's Applications, ApplicationSets, Clusters, Projects, repositories, credential templates,
      certificates, GPG keys and tokens through its API. Each kind is served both cluster-scoped and namespaced.
spec:
  capabilities:
    - safe-start
