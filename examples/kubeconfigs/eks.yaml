# Amazon EKS, as `aws eks update-kubeconfig` writes it. Argo CD's pods lack the aws command, so the manifest has them log
# in with their own IAM identity, which must be allowed to assume the role. The kubeconfig gives the address and the CA.
apiVersion: v1
kind: Secret
metadata:
  namespace: fleet
  name: edge-kubeconfig
stringData:
  kubeconfig: |
    apiVersion: v1
    kind: Config
    clusters:
    - cluster:
        certificate-authority-data: <the CA, in base64>
        server: https://edge.eks.example.com
      name: arn:aws:eks:eu-west-1:111122223333:cluster/edge
    contexts:
    - context:
        cluster: arn:aws:eks:eu-west-1:111122223333:cluster/edge
        user: arn:aws:eks:eu-west-1:111122223333:cluster/edge
      name: arn:aws:eks:eu-west-1:111122223333:cluster/edge
    current-context: arn:aws:eks:eu-west-1:111122223333:cluster/edge
    preferences: {}
    users:
    - name: arn:aws:eks:eu-west-1:111122223333:cluster/edge
      user:
        exec:
          apiVersion: client.authentication.k8s.io/v1beta1
          command: aws
          args: [--region, eu-west-1, eks, get-token, --cluster-name, edge, --output, json]
---
apiVersion: cluster.m.argocd.crossplane.io/v1alpha1
kind: Cluster
metadata:
  namespace: fleet
  name: edge
spec:
  forProvider:
    name: edge
    config:
      kubeconfigSecretRef: {name: edge-kubeconfig, key: kubeconfig}
      awsAuthConfig:
        clusterName: edge
        roleARN: arn:aws:iam::111122223333:role/argocd-deployer
