# Deploys one folder of the repository. It is Ready once Argo CD finds it healthy.
# Deleting it deletes its workloads too, unless deleteCascade is false.
apiVersion: applications.argocd.crossplane.io/v1alpha1
kind: Application
metadata:
  name: gateway
spec:
  forProvider:
    projectRef:
      name: platform
    source:
      repoURLRef:
        name: platform
      path: gateway
      targetRevision: main
    destination:
      serverRef:
        name: production
      namespace: platform-gateway
    syncPolicy:
      automated:
        prune: true
        selfHeal: true
      syncOptions:
        - CreateNamespace=true
