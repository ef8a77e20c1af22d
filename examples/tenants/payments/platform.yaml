# What the platform team makes for the team, and the team cannot change. The config needs the account's token:
#
#   kubectl -n crossplane-system create secret generic argocd-payments \
#     --from-literal=token="$(argocd account generate-token --account payments)" --from-file=ca.crt
apiVersion: v1
kind: Namespace
metadata:
  name: payments
---
# The workloads go elsewhere than the resources. Argo CD applies what the team commits with its own wide rights, so in
# the team's namespace a commit could grant the team more than the Role below.
apiVersion: v1
kind: Namespace
metadata:
  name: payments-prod
---
# No right to write a ProviderConfig, in which the team could leave out `adoption: Never`.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  namespace: payments
  name: argocd-applications
rules:
  - apiGroups: [applications.m.argocd.crossplane.io]
    resources: [applications]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [""]
    resources: [events]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  namespace: payments
  name: argocd-applications
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: argocd-applications
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: payments
---
# Cluster-wide, so that the token stays out of the team's namespace.
apiVersion: m.argocd.crossplane.io/v1alpha1
kind: ClusterProviderConfig
metadata:
  name: payments
spec:
  allowedNamespaces: [payments]
  adoption: Never
  serverAddr: argocd.example.com:443
  # Leave this out if a public authority issued the server's certificate.
  caSecretRef:
    namespace: crossplane-system
    name: argocd-payments
    key: ca.crt
  credentials:
    source: Secret
    secretRef:
      namespace: crossplane-system
      name: argocd-payments
      key: token
---
# Made with the platform's own config, since an account that may update its Project can widen it.
apiVersion: projects.argocd.crossplane.io/v1alpha1
kind: Project
metadata:
  name: payments
spec:
  providerConfigRef:
    name: default
  forProvider:
    description: The payments team
    sourceRepos:
      - https://git.example.com/payments/manifests.git
    destinations:
      - server: https://kubernetes.default.svc
        namespace: payments-prod
