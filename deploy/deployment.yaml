apiVersion: apps/v1
kind: Deployment
metadata:
  name: provider-argocd
  labels:
    app.kubernetes.io/name: provider-argocd
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: provider-argocd
  template:
    metadata:
      labels:
        app.kubernetes.io/name: provider-argocd
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      serviceAccountName: provider-argocd
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: provider
          image: provider-argocd
          # Two pods overlap during a rolling update.
          args: [--leader-election]
          ports:
            - name: metrics
              containerPort: 8080
          livenessProbe:
            httpGet:
              path: /healthz
              port: metrics
          readinessProbe:
            httpGet:
              path: /readyz
              port: metrics
          resources:
            requests:
              cpu: 10m
              memory: 64Mi
            limits:
              memory: 512Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
