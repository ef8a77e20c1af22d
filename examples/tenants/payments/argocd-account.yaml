# The team's account in Argo CD, with rights on the Applications of its own project and on nothing else.
# These add keys to Argo CD's ConfigMaps. Give each team its own field manager, or one team's keys replace another's:
#
#   kubectl apply --server-side --field-manager=tenant-payments -f argocd-account.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  namespace: argocd
  name: argocd-cm
data:
  accounts.payments: apiKey
---
apiVersion: v1
kind: ConfigMap
metadata:
  namespace: argocd
  name: argocd-rbac-cm
data:
  # The right to sync serves sync requests, and ends a running sync when its Application is deleted.
  policy.payments.csv: |
    p, payments, applications, get, payments/*, allow
    p, payments, applications, create, payments/*, allow
    p, payments, applications, update, payments/*, allow
    p, payments, applications, delete, payments/*, allow
    p, payments, applications, sync, payments/*, allow
