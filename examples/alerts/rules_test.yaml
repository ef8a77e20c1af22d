# Run with `promtool test rules rules_test.yaml`. A check without exp_alerts expects none.
rule_files: [rules.yaml]
tests:
  - name: the provider stops
    interval: 1m
    input_series:
      - series: 'crossplane_managed_resource_exists{gvk="projects.argocd.crossplane.io/v1alpha1, Kind=Project"}'
        values: 1x5
    alert_rule_test:
      - alertname: ProviderArgoCDAbsent
        eval_time: 12m
      - alertname: ProviderArgoCDAbsent
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "No replica of provider-argocd is reconciling, so nothing repairs drift or finishes a deletion."

  - name: two of five resources fail
    interval: 1m
    input_series:
      - series: 'crossplane_managed_resource_exists{gvk="projects.argocd.crossplane.io/v1alpha1, Kind=Project"}'
        values: 5x70
      - series: 'crossplane_managed_resource_synced{gvk="projects.argocd.crossplane.io/v1alpha1, Kind=Project"}'
        values: 3x70
      - series: 'crossplane_managed_resource_ready{gvk="projects.argocd.crossplane.io/v1alpha1, Kind=Project"}'
        values: 3x70
    alert_rule_test:
      - alertname: ProviderArgoCDResourcesNotSynced
        eval_time: 14m
      - alertname: ProviderArgoCDResourcesNotSynced
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, gvk: "projects.argocd.crossplane.io/v1alpha1, Kind=Project"}
            exp_annotations:
              summary: "2 of projects.argocd.crossplane.io/v1alpha1, Kind=Project are failing or paused. Their Synced condition says why."
      - alertname: ProviderArgoCDResourcesNotReady
        eval_time: 59m
      - alertname: ProviderArgoCDResourcesNotReady
        eval_time: 61m
        exp_alerts:
          - exp_labels: {severity: info, gvk: "projects.argocd.crossplane.io/v1alpha1, Kind=Project"}
            exp_annotations:
              summary: "2 of projects.argocd.crossplane.io/v1alpha1, Kind=Project are not ready. Their Ready condition has Argo CD's message."

  - name: calls fail
    interval: 1m
    input_series:
      - series: 'provider_argocd_calls_total{code="Unreachable"}'
        values: 0+1x20
      - series: 'provider_argocd_calls_total{code="Unauthenticated"}'
        values: 0+1x20
    alert_rule_test:
      - alertname: ProviderArgoCDCannotReachArgoCD
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "Calls to an Argo CD get no answer. The ProviderConfigs' Ready conditions say which one and why."
      - alertname: ProviderArgoCDCredentialsRejected
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "Argo CD, or a cluster that it is asked to register, rejects the credentials that it is given."

  - name: absent objects are looked for
    interval: 1m
    input_series:
      - series: 'provider_argocd_calls_total{code="PermissionDenied"}'
        values: 0+1x20
    alert_rule_test:
      - alertname: ProviderArgoCDCannotReachArgoCD
        eval_time: 15m
      - alertname: ProviderArgoCDCredentialsRejected
        eval_time: 15m

  - name: a config's token has an hour left
    interval: 1m
    input_series:
      - series: 'provider_argocd_config_token_expiry_timestamp_seconds{kind="ProviderConfig",config="own"}'
        values: 4800x20
    alert_rule_test:
      - alertname: ProviderArgoCDTokenExpiring
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, kind: ProviderConfig, config: own}
            exp_annotations:
              summary: "The token of the ProviderConfig own expires in 1h 0m 0s."

  - name: a resource's credential comes near its end
    interval: 1m
    input_series:
      - series: 'crossplane_managed_resource_credentials_expiry_timestamp_seconds{gvk="projects.argocd.crossplane.io/v1alpha1, Kind=Project",resource="edge"}'
        values: 1800x20
      - series: 'crossplane_managed_resource_credentials_warning_timestamp_seconds{gvk="projects.argocd.crossplane.io/v1alpha1, Kind=Project",resource="edge"}'
        values: 600x20
    alert_rule_test:
      - alertname: ProviderArgoCDCredentialsExpiring
        eval_time: 9m
      - alertname: ProviderArgoCDCredentialsExpiring
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, resource: edge, gvk: "projects.argocd.crossplane.io/v1alpha1, Kind=Project"}
            exp_annotations:
              summary: "A credential of edge (projects.argocd.crossplane.io/v1alpha1, Kind=Project) has 10m 0s left."

  - name: another writer fights the provider
    interval: 1m
    input_series:
      - series: 'crossplane_managed_resource_drift_seconds_count{gvk="projects.argocd.crossplane.io/v1alpha1, Kind=Project"}'
        values: 0+5x100
      - series: 'crossplane_managed_fleet_repairs_total{kind="Project",resource_namespace="shop",config_kind="ProviderConfig",config="own"}'
        values: 0+5x100
    alert_rule_test:
      - alertname: ProviderArgoCDConstantUpdates
        eval_time: 100m
        exp_alerts:
          - exp_labels: {severity: warning, gvk: "projects.argocd.crossplane.io/v1alpha1, Kind=Project"}
            exp_annotations:
              summary: "Objects of projects.argocd.crossplane.io/v1alpha1, Kind=Project are updated all the time. Look for another writer in their events."
      - alertname: ProviderArgoCDFrequentRepairs
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, kind: Project, resource_namespace: shop}
            exp_annotations:
              summary: "Someone keeps changing objects of kind Project in Argo CD, and the provider keeps undoing it."

  - name: one resource of a config is left, and then none
    interval: 1m
    input_series:
      - series: 'crossplane_managed_fleet_resources{kind="Project",resource_namespace="shop",config_kind="ProviderConfig",config="own"}'
        values: 4x40
      - series: 'crossplane_managed_fleet_synced{kind="Project",resource_namespace="shop",config_kind="ProviderConfig",config="own"}'
        values: 1x20 0x20
    alert_rule_test:
      - alertname: ProviderArgoCDConfigFailing
        eval_time: 20m
      - alertname: ProviderArgoCDConfigFailing
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: critical, resource_namespace: shop, config_kind: ProviderConfig, config: own}
            exp_annotations:
              summary: "All 4 resources that use the ProviderConfig own here are failing or paused."

  - name: drift stays, and one edit is undone
    interval: 1m
    input_series:
      - series: 'crossplane_managed_fleet_drifted{kind="Project",resource_namespace="shop",config_kind="ProviderConfig",config="own"}'
        values: 2x70
      - series: 'crossplane_managed_fleet_repairs_total{kind="Project",resource_namespace="shop",config_kind="ProviderConfig",config="own"}'
        values: 0x10 1x60
    alert_rule_test:
      - alertname: ProviderArgoCDFrequentRepairs
        eval_time: 60m
      - alertname: ProviderArgoCDDriftNotRepaired
        eval_time: 61m
        exp_alerts:
          - exp_labels: {severity: info, kind: Project, resource_namespace: shop}
            exp_annotations:
              summary: "2 of kind Project differ from their manifests. Their UpToDate condition says how, and why they stay so."
