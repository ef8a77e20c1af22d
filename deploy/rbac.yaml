apiVersion: v1
kind: ServiceAccount
metadata:
  name: provider-argocd
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: provider-argocd
rules:
  - apiGroups:
      - argocd.crossplane.io
      - accounts.argocd.crossplane.io
      - applications.argocd.crossplane.io
      - applicationsets.argocd.crossplane.io
      - cluster.argocd.crossplane.io
      - gpgkeys.argocd.crossplane.io
      - projects.argocd.crossplane.io
      - repositories.argocd.crossplane.io
      - m.argocd.crossplane.io
      - accounts.m.argocd.crossplane.io
      - applications.m.argocd.crossplane.io
      - applicationsets.m.argocd.crossplane.io
      - cluster.m.argocd.crossplane.io
      - gpgkeys.m.argocd.crossplane.io
      - projects.m.argocd.crossplane.io
      - repositories.m.argocd.crossplane.io
    resources: ["*"]
    verbs: [get, list, watch, create, update, patch]
  # It reads credentials, writes connection Secrets, and holds a finalizer on the Secrets of configs in use.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch, create, update, patch, delete]
  # Only an Application's valuesFrom reads them.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: provider-argocd
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: provider-argocd
subjects:
  - kind: ServiceAccount
    name: provider-argocd
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: provider-argocd-leader-election
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: provider-argocd-leader-election
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: provider-argocd-leader-election
subjects:
  - kind: ServiceAccount
    name: provider-argocd
