# Argo CD Core has no API server, so this runs one beside the provider, where only that pod can reach it.
# Name the DeploymentRuntimeConfig in the Provider's spec.runtimeConfigRef, and copy the password of Argo CD's Redis:
#
#   kubectl -n crossplane-system create secret generic argocd-redis \
#     --from-literal=auth="$(kubectl -n argocd get secret argocd-redis -o jsonpath='{.data.auth}' | base64 -d)"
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
        metadata:
          labels:
            argocd.crossplane.io/core-sidecar: "true"
        spec:
          containers:
            - name: package-runtime
          initContainers:
            - name: argocd-server
              # It starts before the provider, and stops after it.
              restartPolicy: Always
              # Use the same image as the rest of Argo CD.
              image: registry.example.org/argoproj/argocd:v3.5.1
              command: [argocd-server]
              args:
                - --disable-auth
                - --insecure
                # Anyone who can reach this server is an administrator of Argo CD.
                - --address=127.0.0.1
                - --port=8090
                - --metrics-address=127.0.0.1
                - --namespace=argocd
                - --redis=argocd-redis.argocd.svc:6379
                - --repo-server=argocd-repo-server.argocd.svc:8081
                # Needed only for WriteRepository and WriteRepositoryCredentials.
                - --hydrator-enabled
              env:
                - name: REDIS_PASSWORD
                  valueFrom:
                    secretKeyRef: {name: argocd-redis, key: auth}
              securityContext:
                runAsNonRoot: true
                runAsUser: 999
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
              volumeMounts:
                - {name: argocd-tmp, mountPath: /tmp}
          volumes:
            - {name: argocd-tmp, emptyDir: {}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  namespace: argocd
  name: provider-argocd-core
rules:
  - apiGroups: [argoproj.io]
    resources: [applications, applicationsets, appprojects]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch, update]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  namespace: argocd
  name: provider-argocd-core
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: provider-argocd-core}
subjects:
  - {kind: ServiceAccount, namespace: crossplane-system, name: provider-argocd}
---
# Argo CD's own policies close Redis and the repo server to other namespaces.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  namespace: argocd
  name: provider-argocd-core
spec:
  podSelector:
    matchExpressions:
      - {key: app.kubernetes.io/name, operator: In, values: [argocd-redis, argocd-repo-server]}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: crossplane-system
          podSelector:
            matchLabels:
              argocd.crossplane.io/core-sidecar: "true"
      ports:
        - {protocol: TCP, port: 6379}
        - {protocol: TCP, port: 8081}
---
apiVersion: m.argocd.crossplane.io/v1alpha1
kind: ClusterProviderConfig
metadata:
  name: default
spec:
  serverAddr: 127.0.0.1:8090
  plainText: true
  credentials:
    source: None
