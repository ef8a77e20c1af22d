# Splits the provider's work over two pods. Crossplane runs the first, which takes whatever is not labelled `shard: b`,
# so that no resource or config is left out. The second is a plain Deployment of the same package and account.
apiVersion: pkg.crossplane.io/v1beta1
kind: DeploymentRuntimeConfig
metadata:
  name: provider-argocd
spec:
  serviceAccountTemplate:
    metadata:
      name: provider-argocd
  deploymentTemplate:
    spec:
      selector: {}
      template:
        spec:
          containers:
            - name: package-runtime
              args: [--leader-election, --shard-selector=shard!=b]
---
apiVersion: pkg.crossplane.io/v1
kind: Provider
metadata:
  name: provider-argocd
spec:
  package: registry.example.org/platform/provider-argocd:v0.1.0
  runtimeConfigRef:
    name: provider-argocd
---
apiVersion: apps/v1
kind: Deployment
metadata:
  namespace: crossplane-system
  name: provider-argocd-shard-b
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: provider-argocd-shard-b
  template:
    metadata:
      labels:
        app.kubernetes.io/name: provider-argocd-shard-b
    spec:
      serviceAccountName: provider-argocd
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: provider
          # Upgrade this along with the Provider's package.
          image: registry.example.org/platform/provider-argocd:v0.1.0
          args: [--leader-election, --shard-selector=shard=b]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
