# What the team applies. All teams' Applications share one set of names in Argo CD, so the name begins with the team's.
apiVersion: applications.m.argocd.crossplane.io/v1alpha1
kind: Application
metadata:
  namespace: payments
  name: payments-checkout
spec:
  providerConfigRef:
    kind: ClusterProviderConfig
    name: payments
  forProvider:
    project: payments
    source:
      repoURL: https://git.example.com/payments/manifests.git
      path: checkout
      targetRevision: main
    destination:
      server: https://kubernetes.default.svc
      namespace: payments-prod
    syncPolicy:
      automated:
        prune: true
        selfHeal: true
    readiness: Synced
