# kubectl create namespace shop
# kubectl -n shop create secret generic payments-git --from-file=password
apiVersion: platform.example.org/v1alpha1
kind: Team
metadata:
  name: payments
  namespace: shop
spec:
  repository:
    url: https://git.example.org/shop/payments.git
    path: deploy
    username: argocd
    passwordSecretRef:
      name: payments-git
      key: password
