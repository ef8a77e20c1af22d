# Each stage reads its database's address from a Secret, such as the connection Secret of a composed database.
#
# kubectl create namespace shop
# kubectl -n shop create secret generic checkout-staging-database --from-literal=host=staging.db.example.org
# kubectl -n shop create secret generic checkout-production-database --from-literal=host=production.db.example.org
apiVersion: platform.example.org/v1alpha1
kind: Release
metadata:
  name: checkout
  namespace: shop
spec:
  version: v1.4.0
  chart:
    repoURL: https://git.example.org/shop/checkout.git
    path: chart
