# Runs the provider on a cluster that has no Crossplane. The package is also its container image: name yours below,
# then run `kubectl apply --server-side -k deploy`. The larger CRDs are too big for a client-side apply.
#
# Deleting these objects deletes the CRDs, and with them every resource and its object in Argo CD.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: provider-argocd
resources:
  - ../package
  - namespace.yaml
  - rbac.yaml
  - deployment.yaml
images:
  - name: provider-argocd
    newName: registry.example.org/provider-argocd
    newTag: v0.1.0
