# Prometheus alert rules for provider-argocd. With the Prometheus operator, put `groups` into a PrometheusRule's spec.
groups:
  - name: provider-argocd
    rules:
      - alert: ProviderArgoCDAbsent
        expr: absent(crossplane_managed_resource_exists{gvk=~".*argocd\\.crossplane\\.io/.*"})
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: No replica of provider-argocd is reconciling, so nothing repairs drift or finishes a deletion.
      - alert: ProviderArgoCDResourcesNotSynced
        expr: |
          sum by (gvk) (crossplane_managed_resource_exists{gvk=~".*argocd\\.crossplane\\.io/.*"})
            - sum by (gvk) (crossplane_managed_resource_synced) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} of {{ $labels.gvk }} are failing or paused. Their Synced condition says why."
      - alert: ProviderArgoCDResourcesNotReady
        expr: |
          sum by (gvk) (crossplane_managed_resource_exists{gvk=~".*argocd\\.crossplane\\.io/.*"})
            - sum by (gvk) (crossplane_managed_resource_ready) > 0
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "{{ $value }} of {{ $labels.gvk }} are not ready. Their Ready condition has Argo CD's message."
      - alert: ProviderArgoCDCannotReachArgoCD
        expr: sum(rate(provider_argocd_calls_total{code=~"Unreachable|Interrupted|Deadline|Busy|Unavailable"}[5m])) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Calls to an Argo CD get no answer. The ProviderConfigs' Ready conditions say which one and why.
      # PermissionDenied is left out, because Argo CD also gives it for an object that does not exist.
      - alert: ProviderArgoCDCredentialsRejected
        expr: sum(rate(provider_argocd_calls_total{code=~"Unauthenticated|NoCredentials"}[5m])) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Argo CD, or a cluster that it is asked to register, rejects the credentials that it is given.
      # Shorten the time if your tokens are renewed with less than a day left.
      - alert: ProviderArgoCDTokenExpiring
        expr: provider_argocd_config_token_expiry_timestamp_seconds - time() < 24 * 60 * 60
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The token of the {{ $labels.kind }} {{ $labels.config }} expires in {{ $value | humanizeDuration }}."
      - alert: ProviderArgoCDCredentialsExpiring
        expr: |
          (crossplane_managed_resource_credentials_expiry_timestamp_seconds{gvk=~".*argocd\\.crossplane\\.io/.*"} - time())
            and (crossplane_managed_resource_credentials_warning_timestamp_seconds < time())
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "A credential of {{ $labels.resource }} ({{ $labels.gvk }}) has {{ $value | humanizeDuration }} left."
      - alert: ProviderArgoCDConstantUpdates
        expr: sum by (gvk) (increase(crossplane_managed_resource_drift_seconds_count{gvk=~".*argocd\\.crossplane\\.io/.*"}[1h])) > 100
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Objects of {{ $labels.gvk }} are updated all the time. Look for another writer in their events."
      - alert: ProviderArgoCDConfigFailing
        expr: |
          sum by (resource_namespace, config_kind, config) (crossplane_managed_fleet_resources) >= 3
            and sum by (resource_namespace, config_kind, config) (crossplane_managed_fleet_synced) == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "All {{ $value }} resources that use the {{ $labels.config_kind }} {{ $labels.config }} here are failing or paused."
      - alert: ProviderArgoCDDriftNotRepaired
        expr: sum by (resource_namespace, kind) (crossplane_managed_fleet_drifted) > 0
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "{{ $value }} of kind {{ $labels.kind }} differ from their manifests. Their UpToDate condition says how, and why they stay so."
      - alert: ProviderArgoCDFrequentRepairs
        expr: sum by (resource_namespace, kind) (increase(crossplane_managed_fleet_repairs_total[1h])) > 10
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Someone keeps changing objects of kind {{ $labels.kind }} in Argo CD, and the provider keeps undoing it."
