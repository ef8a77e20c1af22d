# kubectl create namespace fleet
# kubectl -n fleet create secret generic edge-1-connection --from-file=kubeconfig
apiVersion: platform.example.org/v1alpha1
kind: WorkloadCluster
metadata:
  name: edge-1
  namespace: fleet
spec:
  kubeconfigSecretRef:
    name: edge-1-connection
  labels:
    tier: edge
  addons:
    repoURL: https://git.example.org/platform/addons.git
    path: addons
