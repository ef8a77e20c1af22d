# Registers a cluster from a kubeconfig, which gives its address, its CA and the credentials.
# When the Secret changes, Argo CD gets the new credentials.
#
#   kubectl -n crossplane-system create secret generic production --from-file=kubeconfig
apiVersion: cluster.argocd.crossplane.io/v1alpha1
kind: Cluster
metadata:
  name: production
spec:
  forProvider:
    name: production
    labels:
      environment: production
    config:
      kubeconfigSecretRef:
        namespace: crossplane-system
        name: production
        key: kubeconfig
