# The team's account in Argo CD, with rights on the Applications of its own project and on nothing else.
# These are keys to add to Argo CD's ConfigMaps, with `kubectl patch` or wherever you keep Argo CD's own settings.
# Applying this file could remove the ConfigMaps' other keys.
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
