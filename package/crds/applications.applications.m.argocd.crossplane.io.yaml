apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: applications.applications.m.argocd.crossplane.io
spec:
  group: applications.m.argocd.crossplane.io
  names:
    categories:
    - crossplane
    - managed
    - argocd
    kind: Application
    listKind: ApplicationList
    plural: applications
    singular: application
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: READY
      priority: 0
      type: string
    - jsonPath: .status.conditions[?(@.type=='Synced')].status
      name: SYNCED
      priority: 0
      type: string
    - jsonPath: .status.atProvider.health.status
      name: HEALTH
      priority: 0
      type: string
    - jsonPath: .status.atProvider.sync.status
      name: SYNC-STATUS
      priority: 0
      type: string
    - jsonPath: .spec.forProvider.project
      name: PROJECT
      priority: 0
      type: string
    - jsonPath: .spec.forProvider.destination.server
      name: SERVER
      priority: 0
      type: string
    - jsonPath: .metadata.annotations.crossplane\.io/external-name
      name: EXTERNAL-NAME
      priority: 1
      type: string
    - jsonPath: .spec.forProvider.destination.name
      name: CLUSTER
      priority: 1
      type: string
    - jsonPath: .spec.forProvider.destination.namespace
      name: TARGET-NAMESPACE
      priority: 1
      type: string
    - jsonPath: .status.atProvider.sync.revision
      name: REVISION
      priority: 1
      type: string
    - jsonPath: .status.atProvider.syncRequest.phase
      name: REQUESTED-SYNC
      priority: 1
      type: string
    - jsonPath: .status.atProvider.deployed.targetRevision
      name: DEPLOYED
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      priority: 0
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          An Argo CD application. Its whole spec is as declared here, but for the paths
          in ignoreChanges.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: The desired state.
            properties:
              forProvider:
                description: The external object as it should be.
                properties:
                  adoption:
                    description: >-
                      Whether to take over an object that this resource did not create. Never refuses
                      it, and Always takes it. Unset, it is taken unless it is in another project and
                      you did not write its external name.
                    enum:
                    - Never
                    - Always
                    type: string
                  annotations:
                    additionalProperties:
                      type: string
                    description: Annotations of the Argo CD object. Keys that others add are left alone.
                    type: object
                  appNamespace:
                    description: >-
                      The namespace of the Application, if not Argo CD's own. Changing it names
                      another Application.
                    maxLength: 2048
                    type: string
                  deleteCascade:
                    description: Whether deleting the Application deletes its workloads. By default it does.
                    type: boolean
                  deletePropagationPolicy:
                    description: "How the workloads are deleted: foreground, the default, or background."
                    maxLength: 2048
                    type: string
                  dependsOn:
                    description: >-
                      Applications that must be Ready before this one is created, updated or synced
                      on request, and that are deleted after it. It does not order Argo CD's automated
                      syncs of new commits.
                    items:
                      properties:
                        name:
                          description: The name of another Application resource of the same scope.
                          maxLength: 253
                          minLength: 1
                          type: string
                        namespace:
                          description: >-
                            That resource's namespace. By default, this one's. A cluster-scoped resource
                            ignores it.
                          type: string
                        sameRevision:
                          description: >-
                            Whether its sources must also have this manifest's targetRevisions, so that
                            none goes out here first.
                          type: boolean
                      required:
                      - name
                      type: object
                    maxItems: 100
                    type: array
                  destination:
                    description: The cluster and namespace to deploy to.
                    properties:
                      name:
                        description: The cluster's name in Argo CD. An Application sets this or `server`.
                        type: string
                      nameRef:
                        description: Names the Cluster resource to take name from.
                        properties:
                          name:
                            description: The resource's name.
                            type: string
                          namespace:
                            description: The resource's namespace. By default, this one's.
                            type: string
                          policy:
                            description: When to resolve, and whether it must succeed.
                            properties:
                              resolution:
                                default: Required
                                description: >-
                                  Required fails the pass when the reference does not resolve; Optional goes on
                                  without a value.
                                enum:
                                - Required
                                - Optional
                                type: string
                              resolve:
                                description: >-
                                  IfNotPresent, the default, resolves while the field is empty; Always resolves
                                  on every pass.
                                enum:
                                - Always
                                - IfNotPresent
                                type: string
                            type: object
                        required:
                        - name
                        type: object
                      nameSelector:
                        description: Selects the Cluster resource to take name from.
                        properties:
                          matchControllerRef:
                            description: >-
                              Whether the resource must have the same controller as this one, such as the
                              same composite.
                            type: boolean
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Labels that the resource must have.
                            type: object
                          namespace:
                            description: The namespace to look in. By default, this resource's.
                            type: string
                          policy:
                            description: When to resolve, and whether it must succeed.
                            properties:
                              resolution:
                                default: Required
                                description: >-
                                  Required fails the pass when the reference does not resolve; Optional goes on
                                  without a value.
                                enum:
                                - Required
                                - Optional
                                type: string
                              resolve:
                                description: >-
                                  IfNotPresent, the default, resolves while the field is empty; Always resolves
                                  on every pass.
                                enum:
                                - Always
                                - IfNotPresent
                                type: string
                            type: object
                        type: object
                      namespace:
                        description: The namespace. In an Application, it is used for resources that name none.
                        type: string
                      server:
                        description: The URL of the cluster's API server. An Application sets this or `name`.
                        type: string
                      serverRef:
                        description: Names the Cluster resource to take server from.
                        properties:
                          name:
                            description: The resource's name.
                            type: string
                          namespace:
                            description: The resource's namespace. By default, this one's.
                            type: string
                          policy:
                            description: When to resolve, and whether it must succeed.
                            properties:
                              resolution:
                                default: Required
                                description: >-
                                  Required fails the pass when the reference does not resolve; Optional goes on
                                  without a value.
                                enum:
                                - Required
                                - Optional
                                type: string
                              resolve:
                                description: >-
                                  IfNotPresent, the default, resolves while the field is empty; Always resolves
                                  on every pass.
                                enum:
                                - Always
                                - IfNotPresent
                                type: string
                            type: object
                        required:
                        - name
                        type: object
                      serverSelector:
                        description: Selects the Cluster resource to take server from.
                        properties:
                          matchControllerRef:
                            description: >-
                              Whether the resource must have the same controller as this one, such as the
                              same composite.
                            type: boolean
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Labels that the resource must have.
                            type: object
                          namespace:
                            description: The namespace to look in. By default, this resource's.
                            type: string
                          policy:
                            description: When to resolve, and whether it must succeed.
                            properties:
                              resolution:
                                default: Required
                                description: >-
                                  Required fails the pass when the reference does not resolve; Optional goes on
                                  without a value.
                                enum:
                                - Required
                                - Optional
                                type: string
                              resolve:
                                description: >-
                                  IfNotPresent, the default, resolves while the field is empty; Always resolves
                                  on every pass.
                                enum:
                                - Always
                                - IfNotPresent
                                type: string
                            type: object
                        type: object
                    type: object
                  finalizers:
                    description: Finalizers of the Argo CD object. Those that others add are left alone.
                    items:
                      type: string
                    type: array
                  ignoreChanges:
                    description: >-
                      Dotted paths, such as source.helm.parameters, that are sent on create and then
                      left to another writer.
                    items:
                      type: string
                    type: array
                  ignoreDifferences:
                    description: >-
                      Fields that may differ in the cluster without making the Application out of
                      sync.
                    items:
                      properties:
                        group:
                          description: The resource's API group. Empty is the core group.
                          type: string
                        jqPathExpressions:
                          description: The fields to ignore, as jq path expressions.
                          items:
                            type: string
                          type: array
                        jsonPointers:
                          description: The fields to ignore, as JSON pointers.
                          items:
                            type: string
                          type: array
                        kind:
                          description: The resource's kind.
                          type: string
                        managedFieldsManagers:
                          description: Ignore every field that one of these field managers owns.
                          items:
                            type: string
                          type: array
                        name:
                          description: Limit the rule to resources of this name.
                          type: string
                        namespace:
                          description: Limit the rule to resources in this namespace.
                          type: string
                      type: object
                    type: array
                  info:
                    description: Notes and links to show in Argo CD's interface.
                    items:
                      properties:
                        name:
                          description: The note's title.
                          type: string
                        value:
                          description: The note's text or URL.
                          type: string
                      type: object
                    type: array
                  labels:
                    additionalProperties:
                      type: string
                    description: Labels of the Argo CD object. Keys that others add are left alone.
                    type: object
                  project:
                    description: >-
                      The Argo CD project whose rules apply. For an Application, empty means
                      `default`.
                    type: string
                  projectRef:
                    description: Names the Project resource to take project from.
                    properties:
                      name:
                        description: The resource's name.
                        type: string
                      namespace:
                        description: The resource's namespace. By default, this one's.
                        type: string
                      policy:
                        description: When to resolve, and whether it must succeed.
                        properties:
                          resolution:
                            default: Required
                            description: >-
                              Required fails the pass when the reference does not resolve; Optional goes on
                              without a value.
                            enum:
                            - Required
                            - Optional
                            type: string
                          resolve:
                            description: >-
                              IfNotPresent, the default, resolves while the field is empty; Always resolves
                              on every pass.
                            enum:
                            - Always
                            - IfNotPresent
                            type: string
                        type: object
                    required:
                    - name
                    type: object
                  projectSelector:
                    description: Selects the Project resource to take project from.
                    properties:
                      matchControllerRef:
                        description: >-
                          Whether the resource must have the same controller as this one, such as the
                          same composite.
                        type: boolean
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: Labels that the resource must have.
                        type: object
                      namespace:
                        description: The namespace to look in. By default, this resource's.
                        type: string
                      policy:
                        description: When to resolve, and whether it must succeed.
                        properties:
                          resolution:
                            default: Required
                            description: >-
                              Required fails the pass when the reference does not resolve; Optional goes on
                              without a value.
                            enum:
                            - Required
                            - Optional
                            type: string
                          resolve:
                            description: >-
                              IfNotPresent, the default, resolves while the field is empty; Always resolves
                              on every pass.
                            enum:
                            - Always
                            - IfNotPresent
                            type: string
                        type: object
                    type: object
                  readiness:
                    description: "What Ready means. Exists: it is there. Healthy, the default: Argo CD has compared the current spec and finds it healthy, with no error and no sync under way. Synced: it is also in sync."
                    enum:
                    - Exists
                    - Healthy
                    - Synced
                    type: string
                  revisionHistoryLimit:
                    description: How many past syncs to remember for rollback. Defaults to 10.
                    format: int64
                    type: integer
                  source:
                    description: Where the manifests come from. Ignored if `sources` is set.
                    properties:
                      chart:
                        description: The chart's name, if `repoURL` is a Helm repository.
                        type: string
                      directory:
                        description: Settings for a directory of plain YAML, JSON or Jsonnet files.
                        properties:
                          exclude:
                            description: A glob for files to skip. It wins over `include`.
                            type: string
                          include:
                            description: A glob for the only files to read.
                            type: string
                          jsonnet:
                            description: Settings for Jsonnet files.
                            properties:
                              extVars:
                                description: External variables, for `std.extVar`.
                                items:
                                  properties:
                                    code:
                                      description: Evaluate the value as Jsonnet, instead of passing it as a string.
                                      type: boolean
                                    name:
                                      description: The name of the variable or argument.
                                      type: string
                                    value:
                                      description: Its value.
                                      type: string
                                  type: object
                                type: array
                              libs:
                                description: Directories to search for imports, relative to the root of the repository.
                                items:
                                  type: string
                                type: array
                              tlas:
                                description: Top-level arguments.
                                items:
                                  properties:
                                    code:
                                      description: Evaluate the value as Jsonnet, instead of passing it as a string.
                                      type: boolean
                                    name:
                                      description: The name of the variable or argument.
                                      type: string
                                    value:
                                      description: Its value.
                                      type: string
                                  type: object
                                type: array
                            type: object
                          recurse:
                            description: Read subdirectories too.
                            type: boolean
                        type: object
                      helm:
                        description: Settings for rendering with Helm.
                        properties:
                          apiVersions:
                            description: >-
                              The APIs that charts see as available, each as `[GROUP/]VERSION[/KIND]`.
                              Defaults to the destination's.
                            items:
                              type: string
                            type: array
                          fileParameters:
                            description: Single values read from files, as with `--set-file`.
                            items:
                              properties:
                                name:
                                  description: The value's path, such as `config.script`.
                                  type: string
                                path:
                                  description: The file whose content becomes the value.
                                  type: string
                              type: object
                            type: array
                          ignoreMissingValueFiles:
                            description: Skip values files that do not exist, instead of failing.
                            type: boolean
                          kubeVersion:
                            description: The Kubernetes version to render charts for. Defaults to the destination's.
                            type: string
                          namespace:
                            description: The namespace that templates see. Defaults to the destination's.
                            type: string
                          parameters:
                            description: Single values, as with `--set`. They override all other values.
                            items:
                              properties:
                                forceString:
                                  description: Keep it a string even if it looks like a number or a boolean.
                                  type: boolean
                                name:
                                  description: The value's path, such as `image.tag`.
                                  type: string
                                value:
                                  description: What to set it to.
                                  type: string
                              type: object
                            type: array
                          passCredentials:
                            description: >-
                              Send the repository's credentials to other hosts too, when they serve its
                              charts.
                            type: boolean
                          releaseName:
                            description: The release's name. Defaults to the Application's name.
                            type: string
                          skipCrds:
                            description: Leave out the chart's `crds` directory.
                            type: boolean
                          skipSchemaValidation:
                            description: Do not check the values against the chart's schema.
                            type: boolean
                          skipTests:
                            description: Leave out the chart's tests.
                            type: boolean
                          valueFiles:
                            description: Values files, as paths or URLs. Later ones win.
                            items:
                              type: string
                            type: array
                          values:
                            description: >-
                              Values as YAML text, which override `valueFiles`. Ignored if `valuesObject` is
                              set.
                            type: string
                          valuesObject:
                            description: Values as an object, which override `valueFiles` and replace `values`.
                            x-kubernetes-preserve-unknown-fields: true
                          version:
                            description: The major version of Helm to use, such as `v3`.
                            type: string
                        type: object
                      kustomize:
                        description: Settings for rendering with Kustomize.
                        properties:
                          apiVersions:
                            description: >-
                              The APIs that charts see as available, each as `[GROUP/]VERSION[/KIND]`.
                              Defaults to the destination's.
                            items:
                              type: string
                            type: array
                          commonAnnotations:
                            additionalProperties:
                              type: string
                            description: Annotations to add to every resource.
                            type: object
                          commonAnnotationsEnvsubst:
                            description: Expand Argo CD's build variables in the values of `commonAnnotations`.
                            type: boolean
                          commonLabels:
                            additionalProperties:
                              type: string
                            description: Labels to add to every resource.
                            type: object
                          components:
                            description: Paths of Kustomize components to add.
                            items:
                              type: string
                            type: array
                          forceCommonAnnotations:
                            description: >-
                              Let `commonAnnotations` overwrite annotations that the kustomization already
                              sets.
                            type: boolean
                          forceCommonLabels:
                            description: Let `commonLabels` overwrite labels that the kustomization already sets.
                            type: boolean
                          ignoreMissingComponents:
                            description: Skip components that do not exist, instead of failing.
                            type: boolean
                          images:
                            description: Image overrides, such as `app=registry/app:v2`.
                            items:
                              type: string
                            type: array
                          kubeVersion:
                            description: The Kubernetes version to render charts for. Defaults to the destination's.
                            type: string
                          labelIncludeTemplates:
                            description: With `labelWithoutSelector`, still add `commonLabels` to pod templates.
                            type: boolean
                          labelWithoutSelector:
                            description: Keep `commonLabels` out of selectors and pod templates.
                            type: boolean
                          namePrefix:
                            description: Text to put before each resource's name.
                            type: string
                          nameSuffix:
                            description: Text to put after each resource's name.
                            type: string
                          namespace:
                            description: The namespace to put every resource in.
                            type: string
                          patches:
                            description: Patches to add to the kustomization.
                            items:
                              properties:
                                options:
                                  additionalProperties:
                                    type: boolean
                                  description: Switches such as `allowNameChange` and `allowKindChange`.
                                  type: object
                                patch:
                                  description: The patch itself. Set this or `path`.
                                  type: string
                                path:
                                  description: The file that holds the patch. Set this or `patch`.
                                  type: string
                                target:
                                  description: The resources to patch.
                                  properties:
                                    annotationSelector:
                                      description: A selector that their annotations must match.
                                      type: string
                                    group:
                                      description: The API group to match. Empty matches any.
                                      type: string
                                    kind:
                                      description: The kind to match. Empty matches any.
                                      type: string
                                    labelSelector:
                                      description: A selector that their labels must match, such as `tier=web`.
                                      type: string
                                    name:
                                      description: A regular expression for the resource's name.
                                      type: string
                                    namespace:
                                      description: A regular expression for the resource's namespace.
                                      type: string
                                    version:
                                      description: The API version to match. Empty matches any.
                                      type: string
                                  type: object
                              type: object
                            type: array
                          replicas:
                            description: Replica counts to override.
                            items:
                              properties:
                                count:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: How many replicas it should have.
                                  x-kubernetes-int-or-string: true
                                name:
                                  description: The workload's name.
                                  type: string
                              type: object
                            type: array
                          version:
                            description: Which of the Kustomize versions configured in Argo CD to use.
                            type: string
                        type: object
                      name:
                        description: A name to show for the source.
                        type: string
                      path:
                        description: The directory to render. Not used with `chart`.
                        type: string
                      plugin:
                        description: Settings for rendering with a config management plugin.
                        properties:
                          env:
                            description: Environment variables, which the plugin sees with the prefix `ARGOCD_ENV_`.
                            items:
                              properties:
                                name:
                                  description: The variable's name.
                                  type: string
                                value:
                                  description: The variable's value.
                                  type: string
                              type: object
                            type: array
                          name:
                            description: The plugin to use. Empty lets Argo CD discover one that fits.
                            type: string
                          parameters:
                            description: Parameters for the plugin.
                            items:
                              properties:
                                array:
                                  description: The value, if it is a list.
                                  items:
                                    type: string
                                  type: array
                                map:
                                  additionalProperties:
                                    type: string
                                  description: The value, if it is a map.
                                  type: object
                                name:
                                  description: The parameter's name.
                                  type: string
                                string:
                                  description: The value, if it is a string.
                                  type: string
                              type: object
                            type: array
                        type: object
                      ref:
                        description: >-
                          A name by which other sources can use this one's files as Helm values, as in
                          `$NAME/values.yaml`.
                        type: string
                      repoURL:
                        description: The URL of a Git repository, a Helm repository or an OCI artifact.
                        type: string
                      repoURLRef:
                        description: Names the Repository resource to take repoURL from.
                        properties:
                          name:
                            description: The resource's name.
                            type: string
                          namespace:
                            description: The resource's namespace. By default, this one's.
                            type: string
                          policy:
                            description: When to resolve, and whether it must succeed.
                            properties:
                              resolution:
                                default: Required
                                description: >-
                                  Required fails the pass when the reference does not resolve; Optional goes on
                                  without a value.
                                enum:
                                - Required
                                - Optional
                                type: string
                              resolve:
                                description: >-
                                  IfNotPresent, the default, resolves while the field is empty; Always resolves
                                  on every pass.
                                enum:
                                - Always
                                - IfNotPresent
                                type: string
                            type: object
                        required:
                        - name
                        type: object
                      repoURLSelector:
                        description: Selects the Repository resource to take repoURL from.
                        properties:
                          matchControllerRef:
                            description: >-
                              Whether the resource must have the same controller as this one, such as the
                              same composite.
                            type: boolean
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Labels that the resource must have.
                            type: object
                          namespace:
                            description: The namespace to look in. By default, this resource's.
                            type: string
                          policy:
                            description: When to resolve, and whether it must succeed.
                            properties:
                              resolution:
                                default: Required
                                description: >-
                                  Required fails the pass when the reference does not resolve; Optional goes on
                                  without a value.
                                enum:
                                - Required
                                - Optional
                                type: string
                              resolve:
                                description: >-
                                  IfNotPresent, the default, resolves while the field is empty; Always resolves
                                  on every pass.
                                enum:
                                - Always
                                - IfNotPresent
                                type: string
                            type: object
                        type: object
                      tagPrefix:
                        description: >-
                          Consider only the Git tags that start with this, and match the rest of each
                          against the range in `targetRevision`.
                        type: string
                      targetRevision:
                        description: >-
                          The branch, tag, commit or chart version, or a semantic version range. For Git,
                          empty means HEAD.
                        type: string
                    type: object
                  sourceHydrator:
                    description: >-
                      Render the manifests into a Git branch and deploy from there, in place of
                      `source`.
                    properties:
                      drySource:
                        description: What to render.
                        properties:
                          directory:
                            description: Settings for a directory of plain YAML, JSON or Jsonnet files.
                            properties:
                              exclude:
                                description: A glob for files to skip. It wins over `include`.
                                type: string
                              include:
                                description: A glob for the only files to read.
                                type: string
                              jsonnet:
                                description: Settings for Jsonnet files.
                                properties:
                                  extVars:
                                    description: External variables, for `std.extVar`.
                                    items:
                                      properties:
                                        code:
                                          description: Evaluate the value as Jsonnet, instead of passing it as a string.
                                          type: boolean
                                        name:
                                          description: The name of the variable or argument.
                                          type: string
                                        value:
                                          description: Its value.
                                          type: string
                                      type: object
                                    type: array
                                  libs:
                                    description: Directories to search for imports, relative to the root of the repository.
                                    items:
                                      type: string
                                    type: array
                                  tlas:
                                    description: Top-level arguments.
                                    items:
                                      properties:
                                        code:
                                          description: Evaluate the value as Jsonnet, instead of passing it as a string.
                                          type: boolean
                                        name:
                                          description: The name of the variable or argument.
                                          type: string
                                        value:
                                          description: Its value.
                                          type: string
                                      type: object
                                    type: array
                                type: object
                              recurse:
                                description: Read subdirectories too.
                                type: boolean
                            type: object
                          helm:
                            description: Settings for rendering with Helm.
                            properties:
                              apiVersions:
                                description: >-
                                  The APIs that charts see as available, each as `[GROUP/]VERSION[/KIND]`.
                                  Defaults to the destination's.
                                items:
                                  type: string
                                type: array
                              fileParameters:
                                description: Single values read from files, as with `--set-file`.
                                items:
                                  properties:
                                    name:
                                      description: The value's path, such as `config.script`.
                                      type: string
                                    path:
                                      description: The file whose content becomes the value.
                                      type: string
                                  type: object
                                type: array
                              ignoreMissingValueFiles:
                                description: Skip values files that do not exist, instead of failing.
                                type: boolean
                              kubeVersion:
                                description: The Kubernetes version to render charts for. Defaults to the destination's.
                                type: string
                              namespace:
                                description: The namespace that templates see. Defaults to the destination's.
                                type: string
                              parameters:
                                description: Single values, as with `--set`. They override all other values.
                                items:
                                  properties:
                                    forceString:
                                      description: Keep it a string even if it looks like a number or a boolean.
                                      type: boolean
                                    name:
                                      description: The value's path, such as `image.tag`.
                                      type: string
                                    value:
                                      description: What to set it to.
                                      type: string
                                  type: object
                                type: array
                              passCredentials:
                                description: >-
                                  Send the repository's credentials to other hosts too, when they serve its
                                  charts.
                                type: boolean
                              releaseName:
                                description: The release's name. Defaults to the Application's name.
                                type: string
                              skipCrds:
                                description: Leave out the chart's `crds` directory.
                                type: boolean
                              skipSchemaValidation:
                                description: Do not check the values against the chart's schema.
                                type: boolean
                              skipTests:
                                description: Leave out the chart's tests.
                                type: boolean
                              valueFiles:
                                description: Values files, as paths or URLs. Later ones win.
                                items:
                                  type: string
                                type: array
                              values:
                                description: >-
                                  Values as YAML text, which override `valueFiles`. Ignored if `valuesObject` is
                                  set.
                                type: string
                              valuesObject:
                                description: Values as an object, which override `valueFiles` and replace `values`.
                                x-kubernetes-preserve-unknown-fields: true
                              version:
                                description: The major version of Helm to use, such as `v3`.
                                type: string
                            type: object
                          kustomize:
                            description: Settings for rendering with Kustomize.
                            properties:
                              apiVersions:
                                description: >-
                                  The APIs that charts see as available, each as `[GROUP/]VERSION[/KIND]`.
                                  Defaults to the destination's.
                                items:
                                  type: string
                                type: array
                              commonAnnotations:
                                additionalProperties:
                                  type: string
                                description: Annotations to add to every resource.
                                type: object
                              commonAnnotationsEnvsubst:
                                description: Expand Argo CD's build variables in the values of `commonAnnotations`.
                                type: boolean
                              commonLabels:
                                additionalProperties:
                                  type: string
                                description: Labels to add to every resource.
                                type: object
                              components:
                                description: Paths of Kustomize components to add.
                                items:
                                  type: string
                                type: array
                              forceCommonAnnotations:
                                description: >-
                                  Let `commonAnnotations` overwrite annotations that the kustomization already
                                  sets.
                                type: boolean
                              forceCommonLabels:
                                description: Let `commonLabels` overwrite labels that the kustomization already sets.
                                type: boolean
                              ignoreMissingComponents:
                                description: Skip components that do not exist, instead of failing.
                                type: boolean
                              images:
                                description: Image overrides, such as `app=registry/app:v2`.
                                items:
                                  type: string
                                type: array
                              kubeVersion:
                                description: The Kubernetes version to render charts for. Defaults to the destination's.
                                type: string
                              labelIncludeTemplates:
                                description: With `labelWithoutSelector`, still add `commonLabels` to pod templates.
                                type: boolean
                              labelWithoutSelector:
                                description: Keep `commonLabels` out of selectors and pod templates.
                                type: boolean
                              namePrefix:
                                description: Text to put before each resource's name.
                                type: string
                              nameSuffix:
                                description: Text to put after each resource's name.
                                type: string
                              namespace:
                                description: The namespace to put every resource in.
                                type: string
                              patches:
                                description: Patches to add to the kustomization.
                                items:
                                  properties:
                                    options:
                                      additionalProperties:
                                        type: boolean
                                      description: Switches such as `allowNameChange` and `allowKindChange`.
                                      type: object
                                    patch:
                                      description: The patch itself. Set this or `path`.
                                      type: string
                                    path:
                                      description: The file that holds the patch. Set this or `patch`.
                                      type: string
                                    target:
                                      description: The resources to patch.
                                      properties:
                                        annotationSelector:
                                          description: A selector that their annotations must match.
                                          type: string
                                        group:
                                          description: The API group to match. Empty matches any.
                                          type: string
                                        kind:
                                          description: The kind to match. Empty matches any.
                                          type: string
                                        labelSelector:
                                          description: A selector that their labels must match, such as `tier=web`.
                                          type: string
                                        name:
                                          description: A regular expression for the resource's name.
                                          type: string
                                        namespace:
                                          description: A regular expression for the resource's namespace.
                                          type: string
                                        version:
                                          description: The API version to match. Empty matches any.
                                          type: string
                                      type: object
                                  type: object
                                type: array
                              replicas:
                                description: Replica counts to override.
                                items:
                                  properties:
                                    count:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      description: How many replicas it should have.
                                      x-kubernetes-int-or-string: true
                                    name:
                                      description: The workload's name.
                                      type: string
                                  type: object
                                type: array
                              version:
                                description: Which of the Kustomize versions configured in Argo CD to use.
                                type: string
                            type: object
                          path:
                            description: The directory to render.
                            type: string
                          plugin:
                            description: Settings for rendering with a config management plugin.
                            properties:
                              env:
                                description: Environment variables, which the plugin sees with the prefix `ARGOCD_ENV_`.
                                items:
                                  properties:
                                    name:
                                      description: The variable's name.
                                      type: string
                                    value:
                                      description: The variable's value.
                                      type: string
                                  type: object
                                type: array
                              name:
                                description: The plugin to use. Empty lets Argo CD discover one that fits.
                                type: string
                              parameters:
                                description: Parameters for the plugin.
                                items:
                                  properties:
                                    array:
                                      description: The value, if it is a list.
                                      items:
                                        type: string
                                      type: array
                                    map:
                                      additionalProperties:
                                        type: string
                                      description: The value, if it is a map.
                                      type: object
                                    name:
                                      description: The parameter's name.
                                      type: string
                                    string:
                                      description: The value, if it is a string.
                                      type: string
                                  type: object
                                type: array
                            type: object
                          repoURL:
                            description: The repository that holds them.
                            type: string
                          repoURLRef:
                            description: Names the Repository resource to take repoURL from.
                            properties:
                              name:
                                description: The resource's name.
                                type: string
                              namespace:
                                description: The resource's namespace. By default, this one's.
                                type: string
                              policy:
                                description: When to resolve, and whether it must succeed.
                                properties:
                                  resolution:
                                    default: Required
                                    description: >-
                                      Required fails the pass when the reference does not resolve; Optional goes on
                                      without a value.
                                    enum:
                                    - Required
                                    - Optional
                                    type: string
                                  resolve:
                                    description: >-
                                      IfNotPresent, the default, resolves while the field is empty; Always resolves
                                      on every pass.
                                    enum:
                                    - Always
                                    - IfNotPresent
                                    type: string
                                type: object
                            required:
                            - name
                            type: object
                          repoURLSelector:
                            description: Selects the Repository resource to take repoURL from.
                            properties:
                              matchControllerRef:
                                description: >-
                                  Whether the resource must have the same controller as this one, such as the
                                  same composite.
                                type: boolean
                              matchLabels:
                                additionalProperties:
                                  type: string
                                description: Labels that the resource must have.
                                type: object
                              namespace:
                                description: The namespace to look in. By default, this resource's.
                                type: string
                              policy:
                                description: When to resolve, and whether it must succeed.
                                properties:
                                  resolution:
                                    default: Required
                                    description: >-
                                      Required fails the pass when the reference does not resolve; Optional goes on
                                      without a value.
                                    enum:
                                    - Required
                                    - Optional
                                    type: string
                                  resolve:
                                    description: >-
                                      IfNotPresent, the default, resolves while the field is empty; Always resolves
                                      on every pass.
                                    enum:
                                    - Always
                                    - IfNotPresent
                                    type: string
                                type: object
                            type: object
                          targetRevision:
                            description: The branch, tag or commit to render.
                            type: string
                        type: object
                      hydrateTo:
                        description: >-
                          Commit to this branch instead, and leave it to another tool to promote the
                          result to `syncSource`.
                        properties:
                          targetBranch:
                            description: The branch that receives the commits.
                            type: string
                        type: object
                      syncSource:
                        description: Where the rendered manifests are deployed from.
                        properties:
                          path:
                            description: >-
                              The directory for the rendered manifests. It cannot be the root of the
                              repository.
                            type: string
                          repoURL:
                            description: The repository for the rendered manifests. Defaults to that of `drySource`.
                            type: string
                          targetBranch:
                            description: >-
                              The branch to deploy from. It also receives the commits, unless `hydrateTo` is
                              set.
                            type: string
                        type: object
                    type: object
                  sources:
                    description: Several sources whose manifests are deployed together, in place of `source`.
                    items:
                      properties:
                        chart:
                          description: The chart's name, if `repoURL` is a Helm repository.
                          type: string
                        directory:
                          description: Settings for a directory of plain YAML, JSON or Jsonnet files.
                          properties:
                            exclude:
                              description: A glob for files to skip. It wins over `include`.
                              type: string
                            include:
                              description: A glob for the only files to read.
                              type: string
                            jsonnet:
                              description: Settings for Jsonnet files.
                              properties:
                                extVars:
                                  description: External variables, for `std.extVar`.
                                  items:
                                    properties:
                                      code:
                                        description: Evaluate the value as Jsonnet, instead of passing it as a string.
                                        type: boolean
                                      name:
                                        description: The name of the variable or argument.
                                        type: string
                                      value:
                                        description: Its value.
                                        type: string
                                    type: object
                                  type: array
                                libs:
                                  description: Directories to search for imports, relative to the root of the repository.
                                  items:
                                    type: string
                                  type: array
                                tlas:
                                  description: Top-level arguments.
                                  items:
                                    properties:
                                      code:
                                        description: Evaluate the value as Jsonnet, instead of passing it as a string.
                                        type: boolean
                                      name:
                                        description: The name of the variable or argument.
                                        type: string
                                      value:
                                        description: Its value.
                                        type: string
                                    type: object
                                  type: array
                              type: object
                            recurse:
                              description: Read subdirectories too.
                              type: boolean
                          type: object
                        helm:
                          description: Settings for rendering with Helm.
                          properties:
                            apiVersions:
                              description: >-
                                The APIs that charts see as available, each as `[GROUP/]VERSION[/KIND]`.
                                Defaults to the destination's.
                              items:
                                type: string
                              type: array
                            fileParameters:
                              description: Single values read from files, as with `--set-file`.
                              items:
                                properties:
                                  name:
                                    description: The value's path, such as `config.script`.
                                    type: string
                                  path:
                                    description: The file whose content becomes the value.
                                    type: string
                                type: object
                              type: array
                            ignoreMissingValueFiles:
                              description: Skip values files that do not exist, instead of failing.
                              type: boolean
                            kubeVersion:
                              description: The Kubernetes version to render charts for. Defaults to the destination's.
                              type: string
                            namespace:
                              description: The namespace that templates see. Defaults to the destination's.
                              type: string
                            parameters:
                              description: Single values, as with `--set`. They override all other values.
                              items:
                                properties:
                                  forceString:
                                    description: Keep it a string even if it looks like a number or a boolean.
                                    type: boolean
                                  name:
                                    description: The value's path, such as `image.tag`.
                                    type: string
                                  value:
                                    description: What to set it to.
                                    type: string
                                type: object
                              type: array
                            passCredentials:
                              description: >-
                                Send the repository's credentials to other hosts too, when they serve its
                                charts.
                              type: boolean
                            releaseName:
                              description: The release's name. Defaults to the Application's name.
                              type: string
                            skipCrds:
                              description: Leave out the chart's `crds` directory.
                              type: boolean
                            skipSchemaValidation:
                              description: Do not check the values against the chart's schema.
                              type: boolean
                            skipTests:
                              description: Leave out the chart's tests.
                              type: boolean
                            valueFiles:
                              description: Values files, as paths or URLs. Later ones win.
                              items:
                                type: string
                              type: array
                            values:
                              description: >-
                                Values as YAML text, which override `valueFiles`. Ignored if `valuesObject` is
                                set.
                              type: string
                            valuesObject:
                              description: Values as an object, which override `valueFiles` and replace `values`.
                              x-kubernetes-preserve-unknown-fields: true
                            version:
                              description: The major version of Helm to use, such as `v3`.
                              type: string
                          type: object
                        kustomize:
                          description: Settings for rendering with Kustomize.
                          properties:
                            apiVersions:
                              description: >-
                                The APIs that charts see as available, each as `[GROUP/]VERSION[/KIND]`.
                                Defaults to the destination's.
                              items:
                                type: string
                              type: array
                            commonAnnotations:
                              additionalProperties:
                                type: string
                              description: Annotations to add to every resource.
                              type: object
                            commonAnnotationsEnvsubst:
                              description: Expand Argo CD's build variables in the values of `commonAnnotations`.
                              type: boolean
                            commonLabels:
                              additionalProperties:
                                type: string
                              description: Labels to add to every resource.
                              type: object
                            components:
                              description: Paths of Kustomize components to add.
                              items:
                                type: string
                              type: array
                            forceCommonAnnotations:
                              description: >-
                                Let `commonAnnotations` overwrite annotations that the kustomization already
                                sets.
                              type: boolean
                            forceCommonLabels:
                              description: Let `commonLabels` overwrite labels that the kustomization already sets.
                              type: boolean
                            ignoreMissingComponents:
                              description: Skip components that do not exist, instead of failing.
                              type: boolean
                            images:
                              description: Image overrides, such as `app=registry/app:v2`.
                              items:
                                type: string
                              type: array
                            kubeVersion:
                              description: The Kubernetes version to render charts for. Defaults to the destination's.
                              type: string
                            labelIncludeTemplates:
                              description: With `labelWithoutSelector`, still add `commonLabels` to pod templates.
                              type: boolean
                            labelWithoutSelector:
                              description: Keep `commonLabels` out of selectors and pod templates.
                              type: boolean
                            namePrefix:
                              description: Text to put before each resource's name.
                              type: string
                            nameSuffix:
                              description: Text to put after each resource's name.
                              type: string
                            namespace:
                              description: The namespace to put every resource in.
                              type: string
                            patches:
                              description: Patches to add to the kustomization.
                              items:
                                properties:
                                  options:
                                    additionalProperties:
                                      type: boolean
                                    description: Switches such as `allowNameChange` and `allowKindChange`.
                                    type: object
                                  patch:
                                    description: The patch itself. Set this or `path`.
                                    type: string
                                  path:
                                    description: The file that holds the patch. Set this or `patch`.
                                    type: string
                                  target:
                                    description: The resources to patch.
                                    properties:
                                      annotationSelector:
                                        description: A selector that their annotations must match.
                                        type: string
                                      group:
                                        description: The API group to match. Empty matches any.
                                        type: string
                                      kind:
                                        description: The kind to match. Empty matches any.
                                        type: string
                                      labelSelector:
                                        description: A selector that their labels must match, such as `tier=web`.
                                        type: string
                                      name:
                                        description: A regular expression for the resource's name.
                                        type: string
                                      namespace:
                                        description: A regular expression for the resource's namespace.
                                        type: string
                                      version:
                                        description: The API version to match. Empty matches any.
                                        type: string
                                    type: object
                                type: object
                              type: array
                            replicas:
                              description: Replica counts to override.
                              items:
                                properties:
                                  count:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    description: How many replicas it should have.
                                    x-kubernetes-int-or-string: true
                                  name:
                                    description: The workload's name.
                                    type: string
                                type: object
                              type: array
                            version:
                              description: Which of the Kustomize versions configured in Argo CD to use.
                              type: string
                          type: object
                        name:
                          description: A name to show for the source.
                          maxLength: 2048
                          type: string
                        path:
                          description: The directory to render. Not used with `chart`.
                          type: string
                        plugin:
                          description: Settings for rendering with a config management plugin.
                          properties:
                            env:
                              description: Environment variables, which the plugin sees with the prefix `ARGOCD_ENV_`.
                              items:
                                properties:
                                  name:
                                    description: The variable's name.
                                    type: string
                                  value:
                                    description: The variable's value.
                                    type: string
                                type: object
                              type: array
                            name:
                              description: The plugin to use. Empty lets Argo CD discover one that fits.
                              type: string
                            parameters:
                              description: Parameters for the plugin.
                              items:
                                properties:
                                  array:
                                    description: The value, if it is a list.
                                    items:
                                      type: string
                                    type: array
                                  map:
                                    additionalProperties:
                                      type: string
                                    description: The value, if it is a map.
                                    type: object
                                  name:
                                    description: The parameter's name.
                                    type: string
                                  string:
                                    description: The value, if it is a string.
                                    type: string
                                type: object
                              type: array
                          type: object
                        ref:
                          description: >-
                            A name by which other sources can use this one's files as Helm values, as in
                            `$NAME/values.yaml`.
                          type: string
                        repoURL:
                          description: The URL of a Git repository, a Helm repository or an OCI artifact.
                          type: string
                        repoURLRef:
                          description: Names the Repository resource to take repoURL from.
                          properties:
                            name:
                              description: The resource's name.
                              type: string
                            namespace:
                              description: The resource's namespace. By default, this one's.
                              type: string
                            policy:
                              description: When to resolve, and whether it must succeed.
                              properties:
                                resolution:
                                  default: Required
                                  description: >-
                                    Required fails the pass when the reference does not resolve; Optional goes on
                                    without a value.
                                  enum:
                                  - Required
                                  - Optional
                                  type: string
                                resolve:
                                  description: >-
                                    IfNotPresent, the default, resolves while the field is empty; Always resolves
                                    on every pass.
                                  enum:
                                  - Always
                                  - IfNotPresent
                                  type: string
                              type: object
                          required:
                          - name
                          type: object
                        repoURLSelector:
                          description: Selects the Repository resource to take repoURL from.
                          properties:
                            matchControllerRef:
                              description: >-
                                Whether the resource must have the same controller as this one, such as the
                                same composite.
                              type: boolean
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: Labels that the resource must have.
                              type: object
                            namespace:
                              description: The namespace to look in. By default, this resource's.
                              type: string
                            policy:
                              description: When to resolve, and whether it must succeed.
                              properties:
                                resolution:
                                  default: Required
                                  description: >-
                                    Required fails the pass when the reference does not resolve; Optional goes on
                                    without a value.
                                  enum:
                                  - Required
                                  - Optional
                                  type: string
                                resolve:
                                  description: >-
                                    IfNotPresent, the default, resolves while the field is empty; Always resolves
                                    on every pass.
                                  enum:
                                  - Always
                                  - IfNotPresent
                                  type: string
                              type: object
                          type: object
                        tagPrefix:
                          description: >-
                            Consider only the Git tags that start with this, and match the rest of each
                            against the range in `targetRevision`.
                          type: string
                        targetRevision:
                          description: >-
                            The branch, tag, commit or chart version, or a semantic version range. For Git,
                            empty means HEAD.
                          type: string
                      type: object
                    type: array
                  syncPolicy:
                    description: When and how to sync. Without it, syncs are manual.
                    properties:
                      automated:
                        description: Sync whenever the source changes. Even an empty object turns this on.
                        properties:
                          allowEmpty:
                            description: Allow pruning to remove every resource.
                            type: boolean
                          enabled:
                            description: Set to false to pause automatic sync but keep these settings. Defaults to true.
                            type: boolean
                          prune:
                            description: Delete resources that the source no longer has.
                            type: boolean
                          selfHeal:
                            description: Also sync when the cluster drifts while the source is unchanged.
                            type: boolean
                        type: object
                      managedNamespaceMetadata:
                        description: >-
                          Labels and annotations for the destination namespace. Needs
                          `CreateNamespace=true`.
                        properties:
                          annotations:
                            additionalProperties:
                              type: string
                            description: Annotations for the namespace.
                            type: object
                          labels:
                            additionalProperties:
                              type: string
                            description: Labels for the namespace.
                            type: object
                        type: object
                      retry:
                        description: How to retry a failed sync.
                        properties:
                          backoff:
                            description: How long to wait between retries.
                            properties:
                              duration:
                                description: The first wait, such as `30s` or `2m`. A bare number is seconds. Defaults to 5s.
                                type: string
                              factor:
                                description: What each wait is multiplied by to give the next. Defaults to 2.
                                format: int64
                                type: integer
                              maxDuration:
                                description: The longest wait. Defaults to 3m.
                                type: string
                            type: object
                          limit:
                            description: How many retries to make. A negative number means no limit.
                            format: int64
                            type: integer
                          refresh:
                            description: Retry with the newest revision, instead of the one that failed.
                            type: boolean
                        type: object
                      syncOptions:
                        description: >-
                          Options for every sync, such as `CreateNamespace=true` or
                          `ServerSideApply=true`.
                        items:
                          type: string
                        type: array
                    type: object
                  syncRequest:
                    description: >-
                      How to make each sync that the annotation
                      argocd.crossplane.io/sync-requested-at asks for. By itself it starts none.
                    properties:
                      dryRun:
                        description: Whether only to check the sync, and change nothing in the cluster.
                        type: boolean
                      force:
                        description: Whether to delete and recreate a resource that cannot be patched.
                        type: boolean
                      prune:
                        description: Whether to delete the resources that the sources no longer have.
                        type: boolean
                      resources:
                        description: >-
                          The only resources to sync. Argo CD then runs no hooks, and adds nothing to the
                          history.
                        items:
                          properties:
                            group:
                              description: Its API group, such as apps. Leave it out for the core group.
                              type: string
                            kind:
                              description: Its kind, such as Deployment.
                              type: string
                            name:
                              description: Its name.
                              type: string
                            namespace:
                              description: Its namespace. By default, any.
                              type: string
                          required:
                          - kind
                          - name
                          type: object
                        type: array
                    type: object
                  validate:
                    description: >-
                      Whether Argo CD renders the manifests before it accepts a new or changed spec.
                      By default it does.
                    type: boolean
                  valuesFrom:
                    description: >-
                      Helm values from Secrets and ConfigMaps. They merge in order, beneath
                      helm.values or helm.valuesObject. Argo CD stores and shows the result in plain text.
                    items:
                      properties:
                        configMapKeyRef:
                          description: The key of a ConfigMap to read.
                          properties:
                            key:
                              description: The key that holds the value.
                              type: string
                            name:
                              description: The ConfigMap's name.
                              type: string
                            namespace:
                              description: The ConfigMap's namespace. For a namespaced object, its own.
                              type: string
                          required:
                          - name
                          - key
                          type: object
                        optional:
                          description: Whether to go on without it if the object or its key does not exist.
                          type: boolean
                        secretKeyRef:
                          description: The key of a Secret to read.
                          properties:
                            key:
                              description: The key that holds the value.
                              type: string
                            name:
                              description: The Secret's name.
                              type: string
                            namespace:
                              description: The Secret's namespace. For a namespaced object, its own.
                              type: string
                          required:
                          - name
                          - key
                          type: object
                        sourceIndex:
                          description: >-
                            Which item of sources gets the values, counted from 0. It is needed if there
                            are several.
                          format: int32
                          minimum: 0
                          type: integer
                        targetPath:
                          description: "Where the key's text goes, as one string: a path as in helm --set, such as database.host or hosts[0]. Without it, the text is a YAML file of values."
                          type: string
                      type: object
                    maxItems: 100
                    type: array
                type: object
              managementPolicies:
                default:
                - "*"
                description: >-
                  What the provider may do to the external object. "*" is everything; an empty
                  list pauses.
                items:
                  enum:
                  - Observe
                  - Create
                  - Update
                  - Delete
                  - LateInitialize
                  - "*"
                  type: string
                maxItems: 64
                type: array
              providerConfigRef:
                default:
                  kind: ClusterProviderConfig
                  name: default
                description: The config that says how to reach the server.
                properties:
                  kind:
                    description: ProviderConfig, in this namespace, or ClusterProviderConfig.
                    maxLength: 2048
                    type: string
                  name:
                    description: Its name.
                    type: string
                required:
                - kind
                - name
                type: object
              writeConnectionSecretToRef:
                description: The Secret that receives this resource's connection details.
                properties:
                  name:
                    description: Its name.
                    type: string
                required:
                - name
                type: object
            required:
            - forProvider
            type: object
            x-kubernetes-validations:
            - message: source is missing; say what to deploy in source, sources or sourceHydrator
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !(('*' in self.managementPolicies || 'Create' in
                self.managementPolicies || 'Update' in self.managementPolicies) &&
                !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) && !((self.?forProvider.?source.hasValue()
                || (size(self.?forProvider.?sources.orValue([])) > 0) ||
                self.?forProvider.?sourceHydrator.hasValue())))
            - message: source is missing; say what to deploy in source, sources or sourceHydrator
              rule: "!(('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) && !((self.?forProvider.?source.hasValue() || (size(self.?forProvider.?sources.orValue([])) > 0) || self.?forProvider.?sourceHydrator.hasValue()))) || ('*' in oldSelf.managementPolicies || 'Create' in oldSelf.managementPolicies || 'Update' in oldSelf.managementPolicies) && !((size(oldSelf.?forProvider.?ignoreChanges.orValue([])) > 0)) && !((oldSelf.?forProvider.?source.hasValue() || (size(oldSelf.?forProvider.?sources.orValue([])) > 0) || oldSelf.?forProvider.?sourceHydrator.hasValue()))"
            - message: >-
                destination names no cluster; set its server or its name, or a reference or
                selector for one of them
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !(('*' in self.managementPolicies || 'Create' in
                self.managementPolicies || 'Update' in self.managementPolicies) &&
                !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) &&
                !((((self.?forProvider.?destination.?server.orValue('') != '') || self.?forProvider.?destination.?serverRef.hasValue() ||
                self.?forProvider.?destination.?serverSelector.hasValue()) ||
                ((self.?forProvider.?destination.?name.orValue('') != '') ||
                self.?forProvider.?destination.?nameRef.hasValue() || self.?forProvider.?destination.?nameSelector.hasValue()))))
            - message: >-
                destination names no cluster; set its server or its name, or a reference or
                selector for one of them
              rule: "!(('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) && !((((self.?forProvider.?destination.?server.orValue('') != '') || self.?forProvider.?destination.?serverRef.hasValue() || self.?forProvider.?destination.?serverSelector.hasValue()) || ((self.?forProvider.?destination.?name.orValue('') != '') || self.?forProvider.?destination.?nameRef.hasValue() || self.?forProvider.?destination.?nameSelector.hasValue())))) || ('*' in oldSelf.managementPolicies || 'Create' in oldSelf.managementPolicies || 'Update' in oldSelf.managementPolicies) && !((size(oldSelf.?forProvider.?ignoreChanges.orValue([])) > 0)) && !((((oldSelf.?forProvider.?destination.?server.orValue('') != '') || oldSelf.?forProvider.?destination.?serverRef.hasValue() || oldSelf.?forProvider.?destination.?serverSelector.hasValue()) || ((oldSelf.?forProvider.?destination.?name.orValue('') != '') || oldSelf.?forProvider.?destination.?nameRef.hasValue() || oldSelf.?forProvider.?destination.?nameSelector.hasValue())))"
            - message: destination names its cluster both by server and by name; remove one
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !(('*' in self.managementPolicies || 'Create' in
                self.managementPolicies || 'Update' in self.managementPolicies) &&
                !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) &&
                ((self.?forProvider.?destination.?server.orValue('') != '') || self.?forProvider.?destination.?serverRef.hasValue() ||
                self.?forProvider.?destination.?serverSelector.hasValue()) &&
                ((self.?forProvider.?destination.?name.orValue('') != '') ||
                self.?forProvider.?destination.?nameRef.hasValue() || self.?forProvider.?destination.?nameSelector.hasValue()))
            - message: destination names its cluster both by server and by name; remove one
              rule: "!(('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) && ((self.?forProvider.?destination.?server.orValue('') != '') || self.?forProvider.?destination.?serverRef.hasValue() || self.?forProvider.?destination.?serverSelector.hasValue()) && ((self.?forProvider.?destination.?name.orValue('') != '') || self.?forProvider.?destination.?nameRef.hasValue() || self.?forProvider.?destination.?nameSelector.hasValue())) || ('*' in oldSelf.managementPolicies || 'Create' in oldSelf.managementPolicies || 'Update' in oldSelf.managementPolicies) && !((size(oldSelf.?forProvider.?ignoreChanges.orValue([])) > 0)) && ((oldSelf.?forProvider.?destination.?server.orValue('') != '') || oldSelf.?forProvider.?destination.?serverRef.hasValue() || oldSelf.?forProvider.?destination.?serverSelector.hasValue()) && ((oldSelf.?forProvider.?destination.?name.orValue('') != '') || oldSelf.?forProvider.?destination.?nameRef.hasValue() || oldSelf.?forProvider.?destination.?nameSelector.hasValue())"
            - message: sources[].name is not valid; an earlier source has that name, so rename one
              messageExpression: "[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i, self.?forProvider.?sources[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) && (self.?forProvider.?sources[?i].?name.orValue('') != '') && [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(k, k < i && self.?forProvider.?sources[?k].?name.orValue('') == self.forProvider.sources[i].name), \"sources[%d].name is \\\"%s\\\"; an earlier source has that name, so rename one\".format([i, self.?forProvider.?sources[?i].?name.orValue('')]))[0]"
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() ||
                !([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, self.?forProvider.?sources[?i].hasValue() && ('*' in
                self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies)
                && !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) &&
                (self.?forProvider.?sources[?i].?name.orValue('') != '') &&
                [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(k, k < i &&
                self.?forProvider.?sources[?k].?name.orValue('') == self.forProvider.sources[i].name)))
            - message: sources[].name is not valid; an earlier source has that name, so rename one
              messageExpression: "[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i, self.?forProvider.?sources[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) && (self.?forProvider.?sources[?i].?name.orValue('') != '') && [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(k, k < i && self.?forProvider.?sources[?k].?name.orValue('') == self.forProvider.sources[i].name), \"sources[%d].name is \\\"%s\\\"; an earlier source has that name, so rename one\".format([i, self.?forProvider.?sources[?i].?name.orValue('')]))[0]"
              rule: "!([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, self.?forProvider.?sources[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) && (self.?forProvider.?sources[?i].?name.orValue('') != '') && [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(k, k < i && self.?forProvider.?sources[?k].?name.orValue('') == self.forProvider.sources[i].name))) || [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, oldSelf.?forProvider.?sources[?i].hasValue() && ('*' in oldSelf.managementPolicies || 'Create' in oldSelf.managementPolicies || 'Update' in oldSelf.managementPolicies) && !((size(oldSelf.?forProvider.?ignoreChanges.orValue([])) > 0)) && (oldSelf.?forProvider.?sources[?i].?name.orValue('') != '') && [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(k, k < i && oldSelf.?forProvider.?sources[?k].?name.orValue('') == oldSelf.forProvider.sources[i].name))"
            - message: >-
                sourceHydrator.drySource.repoURL is missing; set it to the repository to render
                from
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !(('*' in self.managementPolicies || 'Create' in
                self.managementPolicies || 'Update' in self.managementPolicies) &&
                !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) &&
                self.?forProvider.?sourceHydrator.hasValue() && !(((self.?forProvider.?sourceHydrator.?drySource.?repoURL.orValue('') !=
                '') || self.?forProvider.?sourceHydrator.?drySource.?repoURLRef.hasValue() ||
                self.?forProvider.?sourceHydrator.?drySource.?repoURLSelector.hasValue())))
            - message: >-
                sourceHydrator.drySource.repoURL is missing; set it to the repository to render
                from
              rule: "!(('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) && self.?forProvider.?sourceHydrator.hasValue() && !(((self.?forProvider.?sourceHydrator.?drySource.?repoURL.orValue('') != '') || self.?forProvider.?sourceHydrator.?drySource.?repoURLRef.hasValue() || self.?forProvider.?sourceHydrator.?drySource.?repoURLSelector.hasValue()))) || ('*' in oldSelf.managementPolicies || 'Create' in oldSelf.managementPolicies || 'Update' in oldSelf.managementPolicies) && !((size(oldSelf.?forProvider.?ignoreChanges.orValue([])) > 0)) && oldSelf.?forProvider.?sourceHydrator.hasValue() && !(((oldSelf.?forProvider.?sourceHydrator.?drySource.?repoURL.orValue('') != '') || oldSelf.?forProvider.?sourceHydrator.?drySource.?repoURLRef.hasValue() || oldSelf.?forProvider.?sourceHydrator.?drySource.?repoURLSelector.hasValue()))"
            - message: >-
                sourceHydrator.syncSource.targetBranch is missing; set it to the branch to
                deploy from
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !(('*' in self.managementPolicies || 'Create' in
                self.managementPolicies || 'Update' in self.managementPolicies) &&
                !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) &&
                self.?forProvider.?sourceHydrator.hasValue() &&
                !((self.?forProvider.?sourceHydrator.?syncSource.?targetBranch.orValue('') != '')))
            - message: >-
                sourceHydrator.syncSource.targetBranch is missing; set it to the branch to
                deploy from
              rule: "!(('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) && self.?forProvider.?sourceHydrator.hasValue() && !((self.?forProvider.?sourceHydrator.?syncSource.?targetBranch.orValue('') != ''))) || ('*' in oldSelf.managementPolicies || 'Create' in oldSelf.managementPolicies || 'Update' in oldSelf.managementPolicies) && !((size(oldSelf.?forProvider.?ignoreChanges.orValue([])) > 0)) && oldSelf.?forProvider.?sourceHydrator.hasValue() && !((oldSelf.?forProvider.?sourceHydrator.?syncSource.?targetBranch.orValue('') != ''))"
            - message: source.repoURL is missing; set it, repoURLRef or repoURLSelector
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !(('*' in self.managementPolicies || 'Create' in
                self.managementPolicies || 'Update' in self.managementPolicies) &&
                !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) && self.?forProvider.?source.hasValue() &&
                !((size(self.?forProvider.?sources.orValue([])) > 0)) &&
                !(self.?forProvider.?sourceHydrator.hasValue()) && !(((self.?forProvider.?source.?repoURL.orValue('') !=
                '') || self.?forProvider.?source.?repoURLRef.hasValue() ||
                self.?forProvider.?source.?repoURLSelector.hasValue())))
            - message: source.repoURL is missing; set it, repoURLRef or repoURLSelector
              rule: "!(('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) && self.?forProvider.?source.hasValue() && !((size(self.?forProvider.?sources.orValue([])) > 0)) && !(self.?forProvider.?sourceHydrator.hasValue()) && !(((self.?forProvider.?source.?repoURL.orValue('') != '') || self.?forProvider.?source.?repoURLRef.hasValue() || self.?forProvider.?source.?repoURLSelector.hasValue()))) || ('*' in oldSelf.managementPolicies || 'Create' in oldSelf.managementPolicies || 'Update' in oldSelf.managementPolicies) && !((size(oldSelf.?forProvider.?ignoreChanges.orValue([])) > 0)) && oldSelf.?forProvider.?source.hasValue() && !((size(oldSelf.?forProvider.?sources.orValue([])) > 0)) && !(oldSelf.?forProvider.?sourceHydrator.hasValue()) && !(((oldSelf.?forProvider.?source.?repoURL.orValue('') != '') || oldSelf.?forProvider.?source.?repoURLRef.hasValue() || oldSelf.?forProvider.?source.?repoURLSelector.hasValue()))"
            - message: "source says nothing to deploy; set its path or chart, with path: . for the repository's root"
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !(('*' in self.managementPolicies || 'Create' in
                self.managementPolicies || 'Update' in self.managementPolicies) &&
                !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) && self.?forProvider.?source.hasValue() &&
                !((size(self.?forProvider.?sources.orValue([])) > 0)) &&
                !(self.?forProvider.?sourceHydrator.hasValue()) && !(((self.?forProvider.?source.?path.orValue('') != '')
                || (self.?forProvider.?source.?chart.orValue('') != ''))))
            - message: "source says nothing to deploy; set its path or chart, with path: . for the repository's root"
              rule: "!(('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) && self.?forProvider.?source.hasValue() && !((size(self.?forProvider.?sources.orValue([])) > 0)) && !(self.?forProvider.?sourceHydrator.hasValue()) && !(((self.?forProvider.?source.?path.orValue('') != '') || (self.?forProvider.?source.?chart.orValue('') != '')))) || ('*' in oldSelf.managementPolicies || 'Create' in oldSelf.managementPolicies || 'Update' in oldSelf.managementPolicies) && !((size(oldSelf.?forProvider.?ignoreChanges.orValue([])) > 0)) && oldSelf.?forProvider.?source.hasValue() && !((size(oldSelf.?forProvider.?sources.orValue([])) > 0)) && !(oldSelf.?forProvider.?sourceHydrator.hasValue()) && !(((oldSelf.?forProvider.?source.?path.orValue('') != '') || (oldSelf.?forProvider.?source.?chart.orValue('') != '')))"
            - message: >-
                source.targetRevision is missing; set it to the chart's version, or to a range
                such as 1.*
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !(('*' in self.managementPolicies || 'Create' in
                self.managementPolicies || 'Update' in self.managementPolicies) &&
                !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) && self.?forProvider.?source.hasValue() &&
                !((size(self.?forProvider.?sources.orValue([])) > 0)) &&
                !(self.?forProvider.?sourceHydrator.hasValue()) && (self.?forProvider.?source.?chart.orValue('') != '')
                && !((self.?forProvider.?source.?targetRevision.orValue('') != '')))
            - message: >-
                source.targetRevision is missing; set it to the chart's version, or to a range
                such as 1.*
              rule: "!(('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) && self.?forProvider.?source.hasValue() && !((size(self.?forProvider.?sources.orValue([])) > 0)) && !(self.?forProvider.?sourceHydrator.hasValue()) && (self.?forProvider.?source.?chart.orValue('') != '') && !((self.?forProvider.?source.?targetRevision.orValue('') != ''))) || ('*' in oldSelf.managementPolicies || 'Create' in oldSelf.managementPolicies || 'Update' in oldSelf.managementPolicies) && !((size(oldSelf.?forProvider.?ignoreChanges.orValue([])) > 0)) && oldSelf.?forProvider.?source.hasValue() && !((size(oldSelf.?forProvider.?sources.orValue([])) > 0)) && !(oldSelf.?forProvider.?sourceHydrator.hasValue()) && (oldSelf.?forProvider.?source.?chart.orValue('') != '') && !((oldSelf.?forProvider.?source.?targetRevision.orValue('') != ''))"
            - message: >-
                source has settings for several tools; keep one of helm, kustomize, directory
                and plugin
              optionalOldSelf: true
              rule: "oldSelf.hasValue() || !(('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) && self.?forProvider.?source.hasValue() && !((size(self.?forProvider.?sources.orValue([])) > 0)) && !(self.?forProvider.?sourceHydrator.hasValue()) && !(!self.?forProvider.?validate.orValue(true)) && ((self.?forProvider.?source.?path.orValue('') != '') || (self.?forProvider.?source.?chart.orValue('') != '')) && (((((self.?forProvider.?source.?helm.?releaseName.orValue('') != '') || (self.?forProvider.?source.?helm.?values.orValue('') != '')) || ((size(self.?forProvider.?source.?helm.?valueFiles.orValue([])) > 0) || (size(self.?forProvider.?source.?helm.?parameters.orValue([])) > 0))) ? 1 : 0) + ((((self.?forProvider.?source.?kustomize.?namePrefix.orValue('') != '') || (self.?forProvider.?source.?kustomize.?nameSuffix.orValue('') != '')) || ((size(self.?forProvider.?source.?kustomize.?images.orValue([])) > 0) || (size(self.?forProvider.?source.?kustomize.?patches.orValue([])) > 0))) ? 1 : 0) + (self.?forProvider.?source.?directory.?recurse.orValue(false) ? 1 : 0) + (self.?forProvider.?source.?plugin.hasValue() ? 1 : 0) > 1))"
            - message: >-
                source has settings for several tools; keep one of helm, kustomize, directory
                and plugin
              rule: "!(('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) && self.?forProvider.?source.hasValue() && !((size(self.?forProvider.?sources.orValue([])) > 0)) && !(self.?forProvider.?sourceHydrator.hasValue()) && !(!self.?forProvider.?validate.orValue(true)) && ((self.?forProvider.?source.?path.orValue('') != '') || (self.?forProvider.?source.?chart.orValue('') != '')) && (((((self.?forProvider.?source.?helm.?releaseName.orValue('') != '') || (self.?forProvider.?source.?helm.?values.orValue('') != '')) || ((size(self.?forProvider.?source.?helm.?valueFiles.orValue([])) > 0) || (size(self.?forProvider.?source.?helm.?parameters.orValue([])) > 0))) ? 1 : 0) + ((((self.?forProvider.?source.?kustomize.?namePrefix.orValue('') != '') || (self.?forProvider.?source.?kustomize.?nameSuffix.orValue('') != '')) || ((size(self.?forProvider.?source.?kustomize.?images.orValue([])) > 0) || (size(self.?forProvider.?source.?kustomize.?patches.orValue([])) > 0))) ? 1 : 0) + (self.?forProvider.?source.?directory.?recurse.orValue(false) ? 1 : 0) + (self.?forProvider.?source.?plugin.hasValue() ? 1 : 0) > 1)) || ('*' in oldSelf.managementPolicies || 'Create' in oldSelf.managementPolicies || 'Update' in oldSelf.managementPolicies) && !((size(oldSelf.?forProvider.?ignoreChanges.orValue([])) > 0)) && oldSelf.?forProvider.?source.hasValue() && !((size(oldSelf.?forProvider.?sources.orValue([])) > 0)) && !(oldSelf.?forProvider.?sourceHydrator.hasValue()) && !(!oldSelf.?forProvider.?validate.orValue(true)) && ((oldSelf.?forProvider.?source.?path.orValue('') != '') || (oldSelf.?forProvider.?source.?chart.orValue('') != '')) && (((((oldSelf.?forProvider.?source.?helm.?releaseName.orValue('') != '') || (oldSelf.?forProvider.?source.?helm.?values.orValue('') != '')) || ((size(oldSelf.?forProvider.?source.?helm.?valueFiles.orValue([])) > 0) || (size(oldSelf.?forProvider.?source.?helm.?parameters.orValue([])) > 0))) ? 1 : 0) + ((((oldSelf.?forProvider.?source.?kustomize.?namePrefix.orValue('') != '') || (oldSelf.?forProvider.?source.?kustomize.?nameSuffix.orValue('') != '')) || ((size(oldSelf.?forProvider.?source.?kustomize.?images.orValue([])) > 0) || (size(oldSelf.?forProvider.?source.?kustomize.?patches.orValue([])) > 0))) ? 1 : 0) + (oldSelf.?forProvider.?source.?directory.?recurse.orValue(false) ? 1 : 0) + (oldSelf.?forProvider.?source.?plugin.hasValue() ? 1 : 0) > 1)"
            - message: sources[].repoURL is missing; set it, repoURLRef or repoURLSelector
              messageExpression: "[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i, self.?forProvider.?sources[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) && !(self.?forProvider.?sourceHydrator.hasValue()) && !(((self.?forProvider.?sources[?i].?repoURL.orValue('') != '') || self.?forProvider.?sources[?i].?repoURLRef.hasValue() || self.?forProvider.?sources[?i].?repoURLSelector.hasValue())), \"sources[%d].repoURL is missing; set it, repoURLRef or repoURLSelector\".format([i]))[0]"
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() ||
                !([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, self.?forProvider.?sources[?i].hasValue() && ('*' in
                self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies)
                && !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) &&
                !(self.?forProvider.?sourceHydrator.hasValue()) &&
                !(((self.?forProvider.?sources[?i].?repoURL.orValue('') != '') || self.?forProvider.?sources[?i].?repoURLRef.hasValue() ||
                self.?forProvider.?sources[?i].?repoURLSelector.hasValue()))))
            - message: sources[].repoURL is missing; set it, repoURLRef or repoURLSelector
              messageExpression: "[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i, self.?forProvider.?sources[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) && !(self.?forProvider.?sourceHydrator.hasValue()) && !(((self.?forProvider.?sources[?i].?repoURL.orValue('') != '') || self.?forProvider.?sources[?i].?repoURLRef.hasValue() || self.?forProvider.?sources[?i].?repoURLSelector.hasValue())), \"sources[%d].repoURL is missing; set it, repoURLRef or repoURLSelector\".format([i]))[0]"
              rule: "!([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, self.?forProvider.?sources[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) && !(self.?forProvider.?sourceHydrator.hasValue()) && !(((self.?forProvider.?sources[?i].?repoURL.orValue('') != '') || self.?forProvider.?sources[?i].?repoURLRef.hasValue() || self.?forProvider.?sources[?i].?repoURLSelector.hasValue())))) || [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, oldSelf.?forProvider.?sources[?i].hasValue() && ('*' in oldSelf.managementPolicies || 'Create' in oldSelf.managementPolicies || 'Update' in oldSelf.managementPolicies) && !((size(oldSelf.?forProvider.?ignoreChanges.orValue([])) > 0)) && !(oldSelf.?forProvider.?sourceHydrator.hasValue()) && !(((oldSelf.?forProvider.?sources[?i].?repoURL.orValue('') != '') || oldSelf.?forProvider.?sources[?i].?repoURLRef.hasValue() || oldSelf.?forProvider.?sources[?i].?repoURLSelector.hasValue())))"
            - message: "sources[] says nothing to deploy; set its path or chart or ref, with path: . for the repository's root"
              messageExpression: "[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i, self.?forProvider.?sources[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) && !(self.?forProvider.?sourceHydrator.hasValue()) && !(((self.?forProvider.?sources[?i].?path.orValue('') != '') || (self.?forProvider.?sources[?i].?chart.orValue('') != '') || (self.?forProvider.?sources[?i].?ref.orValue('') != ''))), \"sources[%d] says nothing to deploy; set its path or chart or ref, with path: . for the repository's root\".format([i]))[0]"
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() ||
                !([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, self.?forProvider.?sources[?i].hasValue() && ('*' in
                self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies)
                && !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) &&
                !(self.?forProvider.?sourceHydrator.hasValue()) &&
                !(((self.?forProvider.?sources[?i].?path.orValue('') != '') || (self.?forProvider.?sources[?i].?chart.orValue('') != '') ||
                (self.?forProvider.?sources[?i].?ref.orValue('') != '')))))
            - message: "sources[] says nothing to deploy; set its path or chart or ref, with path: . for the repository's root"
              messageExpression: "[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i, self.?forProvider.?sources[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) && !(self.?forProvider.?sourceHydrator.hasValue()) && !(((self.?forProvider.?sources[?i].?path.orValue('') != '') || (self.?forProvider.?sources[?i].?chart.orValue('') != '') || (self.?forProvider.?sources[?i].?ref.orValue('') != ''))), \"sources[%d] says nothing to deploy; set its path or chart or ref, with path: . for the repository's root\".format([i]))[0]"
              rule: "!([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, self.?forProvider.?sources[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) && !(self.?forProvider.?sourceHydrator.hasValue()) && !(((self.?forProvider.?sources[?i].?path.orValue('') != '') || (self.?forProvider.?sources[?i].?chart.orValue('') != '') || (self.?forProvider.?sources[?i].?ref.orValue('') != ''))))) || [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, oldSelf.?forProvider.?sources[?i].hasValue() && ('*' in oldSelf.managementPolicies || 'Create' in oldSelf.managementPolicies || 'Update' in oldSelf.managementPolicies) && !((size(oldSelf.?forProvider.?ignoreChanges.orValue([])) > 0)) && !(oldSelf.?forProvider.?sourceHydrator.hasValue()) && !(((oldSelf.?forProvider.?sources[?i].?path.orValue('') != '') || (oldSelf.?forProvider.?sources[?i].?chart.orValue('') != '') || (oldSelf.?forProvider.?sources[?i].?ref.orValue('') != ''))))"
            - message: >-
                sources[].targetRevision is missing; set it to the chart's version, or to a
                range such as 1.*
              messageExpression: "[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i, self.?forProvider.?sources[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) && !(self.?forProvider.?sourceHydrator.hasValue()) && (self.?forProvider.?sources[?i].?chart.orValue('') != '') && !((self.?forProvider.?sources[?i].?targetRevision.orValue('') != '')), \"sources[%d].targetRevision is missing; set it to the chart's version, or to a range such as 1.*\".format([i]))[0]"
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() ||
                !([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, self.?forProvider.?sources[?i].hasValue() && ('*' in
                self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies)
                && !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) &&
                !(self.?forProvider.?sourceHydrator.hasValue()) &&
                (self.?forProvider.?sources[?i].?chart.orValue('') != '') && !((self.?forProvider.?sources[?i].?targetRevision.orValue('') !=
                ''))))
            - message: >-
                sources[].targetRevision is missing; set it to the chart's version, or to a
                range such as 1.*
              messageExpression: "[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i, self.?forProvider.?sources[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) && !(self.?forProvider.?sourceHydrator.hasValue()) && (self.?forProvider.?sources[?i].?chart.orValue('') != '') && !((self.?forProvider.?sources[?i].?targetRevision.orValue('') != '')), \"sources[%d].targetRevision is missing; set it to the chart's version, or to a range such as 1.*\".format([i]))[0]"
              rule: "!([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, self.?forProvider.?sources[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) && !(self.?forProvider.?sourceHydrator.hasValue()) && (self.?forProvider.?sources[?i].?chart.orValue('') != '') && !((self.?forProvider.?sources[?i].?targetRevision.orValue('') != '')))) || [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, oldSelf.?forProvider.?sources[?i].hasValue() && ('*' in oldSelf.managementPolicies || 'Create' in oldSelf.managementPolicies || 'Update' in oldSelf.managementPolicies) && !((size(oldSelf.?forProvider.?ignoreChanges.orValue([])) > 0)) && !(oldSelf.?forProvider.?sourceHydrator.hasValue()) && (oldSelf.?forProvider.?sources[?i].?chart.orValue('') != '') && !((oldSelf.?forProvider.?sources[?i].?targetRevision.orValue('') != '')))"
            - message: >-
                sources[] has settings for several tools; keep one of helm, kustomize,
                directory and plugin
              messageExpression: "[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i, self.?forProvider.?sources[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) && !(self.?forProvider.?sourceHydrator.hasValue()) && !(!self.?forProvider.?validate.orValue(true)) && ((self.?forProvider.?sources[?i].?path.orValue('') != '') || (self.?forProvider.?sources[?i].?chart.orValue('') != '')) && (((((self.?forProvider.?sources[?i].?helm.?releaseName.orValue('') != '') || (self.?forProvider.?sources[?i].?helm.?values.orValue('') != '')) || ((size(self.?forProvider.?sources[?i].?helm.?valueFiles.orValue([])) > 0) || (size(self.?forProvider.?sources[?i].?helm.?parameters.orValue([])) > 0))) ? 1 : 0) + ((((self.?forProvider.?sources[?i].?kustomize.?namePrefix.orValue('') != '') || (self.?forProvider.?sources[?i].?kustomize.?nameSuffix.orValue('') != '')) || ((size(self.?forProvider.?sources[?i].?kustomize.?images.orValue([])) > 0) || (size(self.?forProvider.?sources[?i].?kustomize.?patches.orValue([])) > 0))) ? 1 : 0) + (self.?forProvider.?sources[?i].?directory.?recurse.orValue(false) ? 1 : 0) + (self.?forProvider.?sources[?i].?plugin.hasValue() ? 1 : 0) > 1), \"sources[%d] has settings for several tools; keep one of helm, kustomize, directory and plugin\".format([i]))[0]"
              optionalOldSelf: true
              rule: "oldSelf.hasValue() || !([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, self.?forProvider.?sources[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) && !(self.?forProvider.?sourceHydrator.hasValue()) && !(!self.?forProvider.?validate.orValue(true)) && ((self.?forProvider.?sources[?i].?path.orValue('') != '') || (self.?forProvider.?sources[?i].?chart.orValue('') != '')) && (((((self.?forProvider.?sources[?i].?helm.?releaseName.orValue('') != '') || (self.?forProvider.?sources[?i].?helm.?values.orValue('') != '')) || ((size(self.?forProvider.?sources[?i].?helm.?valueFiles.orValue([])) > 0) || (size(self.?forProvider.?sources[?i].?helm.?parameters.orValue([])) > 0))) ? 1 : 0) + ((((self.?forProvider.?sources[?i].?kustomize.?namePrefix.orValue('') != '') || (self.?forProvider.?sources[?i].?kustomize.?nameSuffix.orValue('') != '')) || ((size(self.?forProvider.?sources[?i].?kustomize.?images.orValue([])) > 0) || (size(self.?forProvider.?sources[?i].?kustomize.?patches.orValue([])) > 0))) ? 1 : 0) + (self.?forProvider.?sources[?i].?directory.?recurse.orValue(false) ? 1 : 0) + (self.?forProvider.?sources[?i].?plugin.hasValue() ? 1 : 0) > 1)))"
            - message: >-
                sources[] has settings for several tools; keep one of helm, kustomize,
                directory and plugin
              messageExpression: "[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i, self.?forProvider.?sources[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) && !(self.?forProvider.?sourceHydrator.hasValue()) && !(!self.?forProvider.?validate.orValue(true)) && ((self.?forProvider.?sources[?i].?path.orValue('') != '') || (self.?forProvider.?sources[?i].?chart.orValue('') != '')) && (((((self.?forProvider.?sources[?i].?helm.?releaseName.orValue('') != '') || (self.?forProvider.?sources[?i].?helm.?values.orValue('') != '')) || ((size(self.?forProvider.?sources[?i].?helm.?valueFiles.orValue([])) > 0) || (size(self.?forProvider.?sources[?i].?helm.?parameters.orValue([])) > 0))) ? 1 : 0) + ((((self.?forProvider.?sources[?i].?kustomize.?namePrefix.orValue('') != '') || (self.?forProvider.?sources[?i].?kustomize.?nameSuffix.orValue('') != '')) || ((size(self.?forProvider.?sources[?i].?kustomize.?images.orValue([])) > 0) || (size(self.?forProvider.?sources[?i].?kustomize.?patches.orValue([])) > 0))) ? 1 : 0) + (self.?forProvider.?sources[?i].?directory.?recurse.orValue(false) ? 1 : 0) + (self.?forProvider.?sources[?i].?plugin.hasValue() ? 1 : 0) > 1), \"sources[%d] has settings for several tools; keep one of helm, kustomize, directory and plugin\".format([i]))[0]"
              rule: "!([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, self.?forProvider.?sources[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !((size(self.?forProvider.?ignoreChanges.orValue([])) > 0)) && !(self.?forProvider.?sourceHydrator.hasValue()) && !(!self.?forProvider.?validate.orValue(true)) && ((self.?forProvider.?sources[?i].?path.orValue('') != '') || (self.?forProvider.?sources[?i].?chart.orValue('') != '')) && (((((self.?forProvider.?sources[?i].?helm.?releaseName.orValue('') != '') || (self.?forProvider.?sources[?i].?helm.?values.orValue('') != '')) || ((size(self.?forProvider.?sources[?i].?helm.?valueFiles.orValue([])) > 0) || (size(self.?forProvider.?sources[?i].?helm.?parameters.orValue([])) > 0))) ? 1 : 0) + ((((self.?forProvider.?sources[?i].?kustomize.?namePrefix.orValue('') != '') || (self.?forProvider.?sources[?i].?kustomize.?nameSuffix.orValue('') != '')) || ((size(self.?forProvider.?sources[?i].?kustomize.?images.orValue([])) > 0) || (size(self.?forProvider.?sources[?i].?kustomize.?patches.orValue([])) > 0))) ? 1 : 0) + (self.?forProvider.?sources[?i].?directory.?recurse.orValue(false) ? 1 : 0) + (self.?forProvider.?sources[?i].?plugin.hasValue() ? 1 : 0) > 1))) || [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, oldSelf.?forProvider.?sources[?i].hasValue() && ('*' in oldSelf.managementPolicies || 'Create' in oldSelf.managementPolicies || 'Update' in oldSelf.managementPolicies) && !((size(oldSelf.?forProvider.?ignoreChanges.orValue([])) > 0)) && !(oldSelf.?forProvider.?sourceHydrator.hasValue()) && !(!oldSelf.?forProvider.?validate.orValue(true)) && ((oldSelf.?forProvider.?sources[?i].?path.orValue('') != '') || (oldSelf.?forProvider.?sources[?i].?chart.orValue('') != '')) && (((((oldSelf.?forProvider.?sources[?i].?helm.?releaseName.orValue('') != '') || (oldSelf.?forProvider.?sources[?i].?helm.?values.orValue('') != '')) || ((size(oldSelf.?forProvider.?sources[?i].?helm.?valueFiles.orValue([])) > 0) || (size(oldSelf.?forProvider.?sources[?i].?helm.?parameters.orValue([])) > 0))) ? 1 : 0) + ((((oldSelf.?forProvider.?sources[?i].?kustomize.?namePrefix.orValue('') != '') || (oldSelf.?forProvider.?sources[?i].?kustomize.?nameSuffix.orValue('') != '')) || ((size(oldSelf.?forProvider.?sources[?i].?kustomize.?images.orValue([])) > 0) || (size(oldSelf.?forProvider.?sources[?i].?kustomize.?patches.orValue([])) > 0))) ? 1 : 0) + (oldSelf.?forProvider.?sources[?i].?directory.?recurse.orValue(false) ? 1 : 0) + (oldSelf.?forProvider.?sources[?i].?plugin.hasValue() ? 1 : 0) > 1))"
            - message: appNamespace is not valid; use lower-case letters, digits and hyphens
              messageExpression: "\"appNamespace is \\\"%s\\\"; use lower-case letters, digits and hyphens\".format([self.?forProvider.?appNamespace.orValue('')])"
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !(self.?forProvider.?appNamespace.hasValue() &&
                self.forProvider.appNamespace.matches(r'[^-.a-z0-9\s]'))
            - message: appNamespace is not valid; use lower-case letters, digits and hyphens
              messageExpression: "\"appNamespace is \\\"%s\\\"; use lower-case letters, digits and hyphens\".format([self.?forProvider.?appNamespace.orValue('')])"
              rule: "!(self.?forProvider.?appNamespace.hasValue() && self.forProvider.appNamespace.matches(r'[^-.a-z0-9\\s]')) || oldSelf.?forProvider.?appNamespace.hasValue() && oldSelf.forProvider.appNamespace.matches(r'[^-.a-z0-9\\s]')"
            - message: deletePropagationPolicy is not valid; write foreground or background
              messageExpression: "\"deletePropagationPolicy is \\\"%s\\\"; write foreground or background\".format([self.?forProvider.?deletePropagationPolicy.orValue('')])"
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !(self.?forProvider.?deletePropagationPolicy.hasValue()
                && !(self.?forProvider.?deletePropagationPolicy.hasValue() &&
                self.forProvider.deletePropagationPolicy.matches(r'(?i)^\s*(foreground|background)?\s*$')))
            - message: deletePropagationPolicy is not valid; write foreground or background
              messageExpression: "\"deletePropagationPolicy is \\\"%s\\\"; write foreground or background\".format([self.?forProvider.?deletePropagationPolicy.orValue('')])"
              rule: "!(self.?forProvider.?deletePropagationPolicy.hasValue() && !(self.?forProvider.?deletePropagationPolicy.hasValue() && self.forProvider.deletePropagationPolicy.matches(r'(?i)^\\s*(foreground|background)?\\s*$'))) || oldSelf.?forProvider.?deletePropagationPolicy.hasValue() && !(oldSelf.?forProvider.?deletePropagationPolicy.hasValue() && oldSelf.forProvider.deletePropagationPolicy.matches(r'(?i)^\\s*(foreground|background)?\\s*$'))"
            - message: valuesFrom[] needs either secretKeyRef or configMapKeyRef
              messageExpression: "[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i, self.?forProvider.?valuesFrom[?i].hasValue() && (self.?forProvider.?valuesFrom[?i].?secretKeyRef.hasValue() == self.?forProvider.?valuesFrom[?i].?configMapKeyRef.hasValue()), \"valuesFrom[%d] needs either secretKeyRef or configMapKeyRef\".format([i]))[0]"
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() ||
                !([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, self.?forProvider.?valuesFrom[?i].hasValue() &&
                (self.?forProvider.?valuesFrom[?i].?secretKeyRef.hasValue() ==
                self.?forProvider.?valuesFrom[?i].?configMapKeyRef.hasValue())))
            - message: valuesFrom[] needs either secretKeyRef or configMapKeyRef
              messageExpression: "[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i, self.?forProvider.?valuesFrom[?i].hasValue() && (self.?forProvider.?valuesFrom[?i].?secretKeyRef.hasValue() == self.?forProvider.?valuesFrom[?i].?configMapKeyRef.hasValue()), \"valuesFrom[%d] needs either secretKeyRef or configMapKeyRef\".format([i]))[0]"
              rule: "!([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, self.?forProvider.?valuesFrom[?i].hasValue() && (self.?forProvider.?valuesFrom[?i].?secretKeyRef.hasValue() == self.?forProvider.?valuesFrom[?i].?configMapKeyRef.hasValue()))) || [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, oldSelf.?forProvider.?valuesFrom[?i].hasValue() && (oldSelf.?forProvider.?valuesFrom[?i].?secretKeyRef.hasValue() == oldSelf.?forProvider.?valuesFrom[?i].?configMapKeyRef.hasValue()))"
            - message: >-
                managementPolicies has "*" beside other policies; write "*" alone, or list the
                policies without it
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !(('*' in self.managementPolicies) && (('Observe' in
                self.managementPolicies) || ('Create' in self.managementPolicies || 'Update' in
                self.managementPolicies || 'Delete' in self.managementPolicies || 'LateInitialize' in
                self.managementPolicies)))
            - message: >-
                managementPolicies has "*" beside other policies; write "*" alone, or list the
                policies without it
              rule: "!(('*' in self.managementPolicies) && (('Observe' in self.managementPolicies) || ('Create' in self.managementPolicies || 'Update' in self.managementPolicies || 'Delete' in self.managementPolicies || 'LateInitialize' in self.managementPolicies))) || ('*' in oldSelf.managementPolicies) && (('Observe' in oldSelf.managementPolicies) || ('Create' in oldSelf.managementPolicies || 'Update' in oldSelf.managementPolicies || 'Delete' in oldSelf.managementPolicies || 'LateInitialize' in oldSelf.managementPolicies))"
            - message: managementPolicies lacks Observe, which every other policy needs; add it
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !(('Create' in self.managementPolicies || 'Update' in
                self.managementPolicies || 'Delete' in self.managementPolicies || 'LateInitialize'
                in self.managementPolicies) && !(('*' in self.managementPolicies || 'Observe' in
                self.managementPolicies)))
            - message: managementPolicies lacks Observe, which every other policy needs; add it
              rule: "!(('Create' in self.managementPolicies || 'Update' in self.managementPolicies || 'Delete' in self.managementPolicies || 'LateInitialize' in self.managementPolicies) && !(('*' in self.managementPolicies || 'Observe' in self.managementPolicies))) || ('Create' in oldSelf.managementPolicies || 'Update' in oldSelf.managementPolicies || 'Delete' in oldSelf.managementPolicies || 'LateInitialize' in oldSelf.managementPolicies) && !(('*' in oldSelf.managementPolicies || 'Observe' in oldSelf.managementPolicies))"
            - message: >-
                managementPolicies has Delete with Update or LateInitialize, which Crossplane
                supports only beside Create; add Create, or remove Delete
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !(('Delete' in self.managementPolicies) && ('Update' in
                self.managementPolicies || 'LateInitialize' in self.managementPolicies) && !(('*'
                in self.managementPolicies || 'Create' in self.managementPolicies)))
            - message: >-
                managementPolicies has Delete with Update or LateInitialize, which Crossplane
                supports only beside Create; add Create, or remove Delete
              rule: "!(('Delete' in self.managementPolicies) && ('Update' in self.managementPolicies || 'LateInitialize' in self.managementPolicies) && !(('*' in self.managementPolicies || 'Create' in self.managementPolicies))) || ('Delete' in oldSelf.managementPolicies) && ('Update' in oldSelf.managementPolicies || 'LateInitialize' in oldSelf.managementPolicies) && !(('*' in oldSelf.managementPolicies || 'Create' in oldSelf.managementPolicies))"
            - message: >-
                providerConfigRef.kind is not valid; write ProviderConfig or
                ClusterProviderConfig
              messageExpression: "\"providerConfigRef.kind is \\\"%s\\\"; write ProviderConfig or ClusterProviderConfig\".format([self.?providerConfigRef.?kind.orValue('')])"
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !(!((self.?providerConfigRef.?kind.orValue('') in
                ["ProviderConfig", "ClusterProviderConfig"])))
            - message: >-
                providerConfigRef.kind is not valid; write ProviderConfig or
                ClusterProviderConfig
              messageExpression: "\"providerConfigRef.kind is \\\"%s\\\"; write ProviderConfig or ClusterProviderConfig\".format([self.?providerConfigRef.?kind.orValue('')])"
              rule: "!(!((self.?providerConfigRef.?kind.orValue('') in [\"ProviderConfig\", \"ClusterProviderConfig\"]))) || !((oldSelf.?providerConfigRef.?kind.orValue('') in [\"ProviderConfig\", \"ClusterProviderConfig\"]))"
          status:
            description: The observed state.
            properties:
              atProvider:
                description: The external object as it was last seen.
                properties:
                  conditions:
                    items:
                      properties:
                        lastTransitionTime:
                          format: date-time
                          type: string
                        message:
                          type: string
                        type:
                          type: string
                      type: object
                    type: array
                  controllerNamespace:
                    type: string
                  deployed:
                    description: What the last full sync that succeeded has deployed.
                    properties:
                      deployedAt:
                        description: When its last sync ended, in RFC 3339.
                        type: string
                      revision:
                        description: The commit, or the chart's version.
                        type: string
                      revisions:
                        description: The revision of each item of sources.
                        items:
                          type: string
                        type: array
                      targetRevision:
                        description: What the source asked for, such as a tag or a branch.
                        type: string
                      targetRevisions:
                        description: What each item of sources asked for.
                        items:
                          type: string
                        type: array
                    type: object
                  health:
                    properties:
                      lastTransitionTime:
                        format: date-time
                        type: string
                      message:
                        type: string
                      status:
                        type: string
                    type: object
                  history:
                    items:
                      properties:
                        deployStartedAt:
                          format: date-time
                          type: string
                        deployedAt:
                          format: date-time
                          type: string
                        id:
                          format: int64
                          type: integer
                        initiatedBy:
                          properties:
                            automated:
                              type: boolean
                            username:
                              type: string
                          type: object
                        revision:
                          type: string
                        revisions:
                          items:
                            type: string
                          type: array
                        source:
                          properties:
                            chart:
                              type: string
                            directory:
                              properties:
                                exclude:
                                  type: string
                                include:
                                  type: string
                                jsonnet:
                                  properties:
                                    extVars:
                                      items:
                                        properties:
                                          code:
                                            type: boolean
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        type: object
                                      type: array
                                    libs:
                                      items:
                                        type: string
                                      type: array
                                    tlas:
                                      items:
                                        properties:
                                          code:
                                            type: boolean
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        type: object
                                      type: array
                                  type: object
                                recurse:
                                  type: boolean
                              type: object
                            helm:
                              properties:
                                apiVersions:
                                  items:
                                    type: string
                                  type: array
                                fileParameters:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                      path:
                                        type: string
                                    type: object
                                  type: array
                                ignoreMissingValueFiles:
                                  type: boolean
                                kubeVersion:
                                  type: string
                                namespace:
                                  type: string
                                parameters:
                                  items:
                                    properties:
                                      forceString:
                                        type: boolean
                                      name:
                                        type: string
                                      value:
                                        type: string
                                    type: object
                                  type: array
                                passCredentials:
                                  type: boolean
                                releaseName:
                                  type: string
                                skipCrds:
                                  type: boolean
                                skipSchemaValidation:
                                  type: boolean
                                skipTests:
                                  type: boolean
                                valueFiles:
                                  items:
                                    type: string
                                  type: array
                                values:
                                  type: string
                                valuesObject:
                                  x-kubernetes-preserve-unknown-fields: true
                                version:
                                  type: string
                              type: object
                            kustomize:
                              properties:
                                apiVersions:
                                  items:
                                    type: string
                                  type: array
                                commonAnnotations:
                                  additionalProperties:
                                    type: string
                                  type: object
                                commonAnnotationsEnvsubst:
                                  type: boolean
                                commonLabels:
                                  additionalProperties:
                                    type: string
                                  type: object
                                components:
                                  items:
                                    type: string
                                  type: array
                                forceCommonAnnotations:
                                  type: boolean
                                forceCommonLabels:
                                  type: boolean
                                ignoreMissingComponents:
                                  type: boolean
                                images:
                                  items:
                                    type: string
                                  type: array
                                kubeVersion:
                                  type: string
                                labelIncludeTemplates:
                                  type: boolean
                                labelWithoutSelector:
                                  type: boolean
                                namePrefix:
                                  type: string
                                nameSuffix:
                                  type: string
                                namespace:
                                  type: string
                                patches:
                                  items:
                                    properties:
                                      options:
                                        additionalProperties:
                                          type: boolean
                                        type: object
                                      patch:
                                        type: string
                                      path:
                                        type: string
                                      target:
                                        properties:
                                          annotationSelector:
                                            type: string
                                          group:
                                            type: string
                                          kind:
                                            type: string
                                          labelSelector:
                                            type: string
                                          name:
                                            type: string
                                          namespace:
                                            type: string
                                          version:
                                            type: string
                                        type: object
                                    type: object
                                  type: array
                                replicas:
                                  items:
                                    properties:
                                      count:
                                        anyOf:
                                        - type: integer
                                        - type: string
                                        x-kubernetes-int-or-string: true
                                      name:
                                        type: string
                                    type: object
                                  type: array
                                version:
                                  type: string
                              type: object
                            name:
                              type: string
                            path:
                              type: string
                            plugin:
                              properties:
                                env:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                      value:
                                        type: string
                                    type: object
                                  type: array
                                name:
                                  type: string
                                parameters:
                                  items:
                                    properties:
                                      array:
                                        items:
                                          type: string
                                        type: array
                                      map:
                                        additionalProperties:
                                          type: string
                                        type: object
                                      name:
                                        type: string
                                      string:
                                        type: string
                                    type: object
                                  type: array
                              type: object
                            ref:
                              type: string
                            repoURL:
                              type: string
                            tagPrefix:
                              type: string
                            targetRevision:
                              type: string
                          type: object
                        sources:
                          items:
                            properties:
                              chart:
                                type: string
                              directory:
                                properties:
                                  exclude:
                                    type: string
                                  include:
                                    type: string
                                  jsonnet:
                                    properties:
                                      extVars:
                                        items:
                                          properties:
                                            code:
                                              type: boolean
                                            name:
                                              type: string
                                            value:
                                              type: string
                                          type: object
                                        type: array
                                      libs:
                                        items:
                                          type: string
                                        type: array
                                      tlas:
                                        items:
                                          properties:
                                            code:
                                              type: boolean
                                            name:
                                              type: string
                                            value:
                                              type: string
                                          type: object
                                        type: array
                                    type: object
                                  recurse:
                                    type: boolean
                                type: object
                              helm:
                                properties:
                                  apiVersions:
                                    items:
                                      type: string
                                    type: array
                                  fileParameters:
                                    items:
                                      properties:
                                        name:
                                          type: string
                                        path:
                                          type: string
                                      type: object
                                    type: array
                                  ignoreMissingValueFiles:
                                    type: boolean
                                  kubeVersion:
                                    type: string
                                  namespace:
                                    type: string
                                  parameters:
                                    items:
                                      properties:
                                        forceString:
                                          type: boolean
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      type: object
                                    type: array
                                  passCredentials:
                                    type: boolean
                                  releaseName:
                                    type: string
                                  skipCrds:
                                    type: boolean
                                  skipSchemaValidation:
                                    type: boolean
                                  skipTests:
                                    type: boolean
                                  valueFiles:
                                    items:
                                      type: string
                                    type: array
                                  values:
                                    type: string
                                  valuesObject:
                                    x-kubernetes-preserve-unknown-fields: true
                                  version:
                                    type: string
                                type: object
                              kustomize:
                                properties:
                                  apiVersions:
                                    items:
                                      type: string
                                    type: array
                                  commonAnnotations:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  commonAnnotationsEnvsubst:
                                    type: boolean
                                  commonLabels:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  components:
                                    items:
                                      type: string
                                    type: array
                                  forceCommonAnnotations:
                                    type: boolean
                                  forceCommonLabels:
                                    type: boolean
                                  ignoreMissingComponents:
                                    type: boolean
                                  images:
                                    items:
                                      type: string
                                    type: array
                                  kubeVersion:
                                    type: string
                                  labelIncludeTemplates:
                                    type: boolean
                                  labelWithoutSelector:
                                    type: boolean
                                  namePrefix:
                                    type: string
                                  nameSuffix:
                                    type: string
                                  namespace:
                                    type: string
                                  patches:
                                    items:
                                      properties:
                                        options:
                                          additionalProperties:
                                            type: boolean
                                          type: object
                                        patch:
                                          type: string
                                        path:
                                          type: string
                                        target:
                                          properties:
                                            annotationSelector:
                                              type: string
                                            group:
                                              type: string
                                            kind:
                                              type: string
                                            labelSelector:
                                              type: string
                                            name:
                                              type: string
                                            namespace:
                                              type: string
                                            version:
                                              type: string
                                          type: object
                                      type: object
                                    type: array
                                  replicas:
                                    items:
                                      properties:
                                        count:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          x-kubernetes-int-or-string: true
                                        name:
                                          type: string
                                      type: object
                                    type: array
                                  version:
                                    type: string
                                type: object
                              name:
                                type: string
                              path:
                                type: string
                              plugin:
                                properties:
                                  env:
                                    items:
                                      properties:
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      type: object
                                    type: array
                                  name:
                                    type: string
                                  parameters:
                                    items:
                                      properties:
                                        array:
                                          items:
                                            type: string
                                          type: array
                                        map:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        name:
                                          type: string
                                        string:
                                          type: string
                                      type: object
                                    type: array
                                type: object
                              ref:
                                type: string
                              repoURL:
                                type: string
                              tagPrefix:
                                type: string
                              targetRevision:
                                type: string
                            type: object
                          type: array
                      type: object
                    type: array
                  observedAt:
                    format: date-time
                    type: string
                  operationState:
                    properties:
                      finishedAt:
                        format: date-time
                        type: string
                      message:
                        type: string
                      operation:
                        properties:
                          info:
                            items:
                              properties:
                                name:
                                  type: string
                                value:
                                  type: string
                              type: object
                            type: array
                          initiatedBy:
                            properties:
                              automated:
                                type: boolean
                              username:
                                type: string
                            type: object
                          retry:
                            properties:
                              backoff:
                                properties:
                                  duration:
                                    type: string
                                  factor:
                                    format: int64
                                    type: integer
                                  maxDuration:
                                    type: string
                                type: object
                              limit:
                                format: int64
                                type: integer
                              refresh:
                                type: boolean
                            type: object
                          sync:
                            properties:
                              autoHealAttemptsCount:
                                format: int64
                                type: integer
                              dryRun:
                                type: boolean
                              manifests:
                                items:
                                  type: string
                                type: array
                              prune:
                                type: boolean
                              resources:
                                items:
                                  properties:
                                    group:
                                      type: string
                                    kind:
                                      type: string
                                    name:
                                      type: string
                                    namespace:
                                      type: string
                                  type: object
                                type: array
                              revision:
                                type: string
                              revisions:
                                items:
                                  type: string
                                type: array
                              source:
                                properties:
                                  chart:
                                    type: string
                                  directory:
                                    properties:
                                      exclude:
                                        type: string
                                      include:
                                        type: string
                                      jsonnet:
                                        properties:
                                          extVars:
                                            items:
                                              properties:
                                                code:
                                                  type: boolean
                                                name:
                                                  type: string
                                                value:
                                                  type: string
                                              type: object
                                            type: array
                                          libs:
                                            items:
                                              type: string
                                            type: array
                                          tlas:
                                            items:
                                              properties:
                                                code:
                                                  type: boolean
                                                name:
                                                  type: string
                                                value:
                                                  type: string
                                              type: object
                                            type: array
                                        type: object
                                      recurse:
                                        type: boolean
                                    type: object
                                  helm:
                                    properties:
                                      apiVersions:
                                        items:
                                          type: string
                                        type: array
                                      fileParameters:
                                        items:
                                          properties:
                                            name:
                                              type: string
                                            path:
                                              type: string
                                          type: object
                                        type: array
                                      ignoreMissingValueFiles:
                                        type: boolean
                                      kubeVersion:
                                        type: string
                                      namespace:
                                        type: string
                                      parameters:
                                        items:
                                          properties:
                                            forceString:
                                              type: boolean
                                            name:
                                              type: string
                                            value:
                                              type: string
                                          type: object
                                        type: array
                                      passCredentials:
                                        type: boolean
                                      releaseName:
                                        type: string
                                      skipCrds:
                                        type: boolean
                                      skipSchemaValidation:
                                        type: boolean
                                      skipTests:
                                        type: boolean
                                      valueFiles:
                                        items:
                                          type: string
                                        type: array
                                      values:
                                        type: string
                                      valuesObject:
                                        x-kubernetes-preserve-unknown-fields: true
                                      version:
                                        type: string
                                    type: object
                                  kustomize:
                                    properties:
                                      apiVersions:
                                        items:
                                          type: string
                                        type: array
                                      commonAnnotations:
                                        additionalProperties:
                                          type: string
                                        type: object
                                      commonAnnotationsEnvsubst:
                                        type: boolean
                                      commonLabels:
                                        additionalProperties:
                                          type: string
                                        type: object
                                      components:
                                        items:
                                          type: string
                                        type: array
                                      forceCommonAnnotations:
                                        type: boolean
                                      forceCommonLabels:
                                        type: boolean
                                      ignoreMissingComponents:
                                        type: boolean
                                      images:
                                        items:
                                          type: string
                                        type: array
                                      kubeVersion:
                                        type: string
                                      labelIncludeTemplates:
                                        type: boolean
                                      labelWithoutSelector:
                                        type: boolean
                                      namePrefix:
                                        type: string
                                      nameSuffix:
                                        type: string
                                      namespace:
                                        type: string
                                      patches:
                                        items:
                                          properties:
                                            options:
                                              additionalProperties:
                                                type: boolean
                                              type: object
                                            patch:
                                              type: string
                                            path:
                                              type: string
                                            target:
                                              properties:
                                                annotationSelector:
                                                  type: string
                                                group:
                                                  type: string
                                                kind:
                                                  type: string
                                                labelSelector:
                                                  type: string
                                                name:
                                                  type: string
                                                namespace:
                                                  type: string
                                                version:
                                                  type: string
                                              type: object
                                          type: object
                                        type: array
                                      replicas:
                                        items:
                                          properties:
                                            count:
                                              anyOf:
                                              - type: integer
                                              - type: string
                                              x-kubernetes-int-or-string: true
                                            name:
                                              type: string
                                          type: object
                                        type: array
                                      version:
                                        type: string
                                    type: object
                                  name:
                                    type: string
                                  path:
                                    type: string
                                  plugin:
                                    properties:
                                      env:
                                        items:
                                          properties:
                                            name:
                                              type: string
                                            value:
                                              type: string
                                          type: object
                                        type: array
                                      name:
                                        type: string
                                      parameters:
                                        items:
                                          properties:
                                            array:
                                              items:
                                                type: string
                                              type: array
                                            map:
                                              additionalProperties:
                                                type: string
                                              type: object
                                            name:
                                              type: string
                                            string:
                                              type: string
                                          type: object
                                        type: array
                                    type: object
                                  ref:
                                    type: string
                                  repoURL:
                                    type: string
                                  tagPrefix:
                                    type: string
                                  targetRevision:
                                    type: string
                                type: object
                              sources:
                                items:
                                  properties:
                                    chart:
                                      type: string
                                    directory:
                                      properties:
                                        exclude:
                                          type: string
                                        include:
                                          type: string
                                        jsonnet:
                                          properties:
                                            extVars:
                                              items:
                                                properties:
                                                  code:
                                                    type: boolean
                                                  name:
                                                    type: string
                                                  value:
                                                    type: string
                                                type: object
                                              type: array
                                            libs:
                                              items:
                                                type: string
                                              type: array
                                            tlas:
                                              items:
                                                properties:
                                                  code:
                                                    type: boolean
                                                  name:
                                                    type: string
                                                  value:
                                                    type: string
                                                type: object
                                              type: array
                                          type: object
                                        recurse:
                                          type: boolean
                                      type: object
                                    helm:
                                      properties:
                                        apiVersions:
                                          items:
                                            type: string
                                          type: array
                                        fileParameters:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              path:
                                                type: string
                                            type: object
                                          type: array
                                        ignoreMissingValueFiles:
                                          type: boolean
                                        kubeVersion:
                                          type: string
                                        namespace:
                                          type: string
                                        parameters:
                                          items:
                                            properties:
                                              forceString:
                                                type: boolean
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            type: object
                                          type: array
                                        passCredentials:
                                          type: boolean
                                        releaseName:
                                          type: string
                                        skipCrds:
                                          type: boolean
                                        skipSchemaValidation:
                                          type: boolean
                                        skipTests:
                                          type: boolean
                                        valueFiles:
                                          items:
                                            type: string
                                          type: array
                                        values:
                                          type: string
                                        valuesObject:
                                          x-kubernetes-preserve-unknown-fields: true
                                        version:
                                          type: string
                                      type: object
                                    kustomize:
                                      properties:
                                        apiVersions:
                                          items:
                                            type: string
                                          type: array
                                        commonAnnotations:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        commonAnnotationsEnvsubst:
                                          type: boolean
                                        commonLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        components:
                                          items:
                                            type: string
                                          type: array
                                        forceCommonAnnotations:
                                          type: boolean
                                        forceCommonLabels:
                                          type: boolean
                                        ignoreMissingComponents:
                                          type: boolean
                                        images:
                                          items:
                                            type: string
                                          type: array
                                        kubeVersion:
                                          type: string
                                        labelIncludeTemplates:
                                          type: boolean
                                        labelWithoutSelector:
                                          type: boolean
                                        namePrefix:
                                          type: string
                                        nameSuffix:
                                          type: string
                                        namespace:
                                          type: string
                                        patches:
                                          items:
                                            properties:
                                              options:
                                                additionalProperties:
                                                  type: boolean
                                                type: object
                                              patch:
                                                type: string
                                              path:
                                                type: string
                                              target:
                                                properties:
                                                  annotationSelector:
                                                    type: string
                                                  group:
                                                    type: string
                                                  kind:
                                                    type: string
                                                  labelSelector:
                                                    type: string
                                                  name:
                                                    type: string
                                                  namespace:
                                                    type: string
                                                  version:
                                                    type: string
                                                type: object
                                            type: object
                                          type: array
                                        replicas:
                                          items:
                                            properties:
                                              count:
                                                anyOf:
                                                - type: integer
                                                - type: string
                                                x-kubernetes-int-or-string: true
                                              name:
                                                type: string
                                            type: object
                                          type: array
                                        version:
                                          type: string
                                      type: object
                                    name:
                                      type: string
                                    path:
                                      type: string
                                    plugin:
                                      properties:
                                        env:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            type: object
                                          type: array
                                        name:
                                          type: string
                                        parameters:
                                          items:
                                            properties:
                                              array:
                                                items:
                                                  type: string
                                                type: array
                                              map:
                                                additionalProperties:
                                                  type: string
                                                type: object
                                              name:
                                                type: string
                                              string:
                                                type: string
                                            type: object
                                          type: array
                                      type: object
                                    ref:
                                      type: string
                                    repoURL:
                                      type: string
                                    tagPrefix:
                                      type: string
                                    targetRevision:
                                      type: string
                                  type: object
                                type: array
                              syncOptions:
                                items:
                                  type: string
                                type: array
                              syncStrategy:
                                properties:
                                  apply:
                                    properties:
                                      force:
                                        type: boolean
                                    type: object
                                  hook:
                                    properties:
                                      force:
                                        type: boolean
                                    type: object
                                type: object
                            type: object
                        type: object
                      phase:
                        type: string
                      retryCount:
                        format: int64
                        type: integer
                      startedAt:
                        format: date-time
                        type: string
                      syncResult:
                        properties:
                          managedNamespaceMetadata:
                            properties:
                              annotations:
                                additionalProperties:
                                  type: string
                                type: object
                              labels:
                                additionalProperties:
                                  type: string
                                type: object
                            type: object
                          resources:
                            items:
                              properties:
                                group:
                                  type: string
                                hookPhase:
                                  type: string
                                hookType:
                                  type: string
                                images:
                                  items:
                                    type: string
                                  type: array
                                kind:
                                  type: string
                                message:
                                  type: string
                                name:
                                  type: string
                                namespace:
                                  type: string
                                status:
                                  type: string
                                syncPhase:
                                  type: string
                                version:
                                  type: string
                              type: object
                            type: array
                          revision:
                            type: string
                          revisions:
                            items:
                              type: string
                            type: array
                          source:
                            properties:
                              chart:
                                type: string
                              directory:
                                properties:
                                  exclude:
                                    type: string
                                  include:
                                    type: string
                                  jsonnet:
                                    properties:
                                      extVars:
                                        items:
                                          properties:
                                            code:
                                              type: boolean
                                            name:
                                              type: string
                                            value:
                                              type: string
                                          type: object
                                        type: array
                                      libs:
                                        items:
                                          type: string
                                        type: array
                                      tlas:
                                        items:
                                          properties:
                                            code:
                                              type: boolean
                                            name:
                                              type: string
                                            value:
                                              type: string
                                          type: object
                                        type: array
                                    type: object
                                  recurse:
                                    type: boolean
                                type: object
                              helm:
                                properties:
                                  apiVersions:
                                    items:
                                      type: string
                                    type: array
                                  fileParameters:
                                    items:
                                      properties:
                                        name:
                                          type: string
                                        path:
                                          type: string
                                      type: object
                                    type: array
                                  ignoreMissingValueFiles:
                                    type: boolean
                                  kubeVersion:
                                    type: string
                                  namespace:
                                    type: string
                                  parameters:
                                    items:
                                      properties:
                                        forceString:
                                          type: boolean
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      type: object
                                    type: array
                                  passCredentials:
                                    type: boolean
                                  releaseName:
                                    type: string
                                  skipCrds:
                                    type: boolean
                                  skipSchemaValidation:
                                    type: boolean
                                  skipTests:
                                    type: boolean
                                  valueFiles:
                                    items:
                                      type: string
                                    type: array
                                  values:
                                    type: string
                                  valuesObject:
                                    x-kubernetes-preserve-unknown-fields: true
                                  version:
                                    type: string
                                type: object
                              kustomize:
                                properties:
                                  apiVersions:
                                    items:
                                      type: string
                                    type: array
                                  commonAnnotations:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  commonAnnotationsEnvsubst:
                                    type: boolean
                                  commonLabels:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  components:
                                    items:
                                      type: string
                                    type: array
                                  forceCommonAnnotations:
                                    type: boolean
                                  forceCommonLabels:
                                    type: boolean
                                  ignoreMissingComponents:
                                    type: boolean
                                  images:
                                    items:
                                      type: string
                                    type: array
                                  kubeVersion:
                                    type: string
                                  labelIncludeTemplates:
                                    type: boolean
                                  labelWithoutSelector:
                                    type: boolean
                                  namePrefix:
                                    type: string
                                  nameSuffix:
                                    type: string
                                  namespace:
                                    type: string
                                  patches:
                                    items:
                                      properties:
                                        options:
                                          additionalProperties:
                                            type: boolean
                                          type: object
                                        patch:
                                          type: string
                                        path:
                                          type: string
                                        target:
                                          properties:
                                            annotationSelector:
                                              type: string
                                            group:
                                              type: string
                                            kind:
                                              type: string
                                            labelSelector:
                                              type: string
                                            name:
                                              type: string
                                            namespace:
                                              type: string
                                            version:
                                              type: string
                                          type: object
                                      type: object
                                    type: array
                                  replicas:
                                    items:
                                      properties:
                                        count:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          x-kubernetes-int-or-string: true
                                        name:
                                          type: string
                                      type: object
                                    type: array
                                  version:
                                    type: string
                                type: object
                              name:
                                type: string
                              path:
                                type: string
                              plugin:
                                properties:
                                  env:
                                    items:
                                      properties:
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      type: object
                                    type: array
                                  name:
                                    type: string
                                  parameters:
                                    items:
                                      properties:
                                        array:
                                          items:
                                            type: string
                                          type: array
                                        map:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        name:
                                          type: string
                                        string:
                                          type: string
                                      type: object
                                    type: array
                                type: object
                              ref:
                                type: string
                              repoURL:
                                type: string
                              tagPrefix:
                                type: string
                              targetRevision:
                                type: string
                            type: object
                          sources:
                            items:
                              properties:
                                chart:
                                  type: string
                                directory:
                                  properties:
                                    exclude:
                                      type: string
                                    include:
                                      type: string
                                    jsonnet:
                                      properties:
                                        extVars:
                                          items:
                                            properties:
                                              code:
                                                type: boolean
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            type: object
                                          type: array
                                        libs:
                                          items:
                                            type: string
                                          type: array
                                        tlas:
                                          items:
                                            properties:
                                              code:
                                                type: boolean
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            type: object
                                          type: array
                                      type: object
                                    recurse:
                                      type: boolean
                                  type: object
                                helm:
                                  properties:
                                    apiVersions:
                                      items:
                                        type: string
                                      type: array
                                    fileParameters:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          path:
                                            type: string
                                        type: object
                                      type: array
                                    ignoreMissingValueFiles:
                                      type: boolean
                                    kubeVersion:
                                      type: string
                                    namespace:
                                      type: string
                                    parameters:
                                      items:
                                        properties:
                                          forceString:
                                            type: boolean
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        type: object
                                      type: array
                                    passCredentials:
                                      type: boolean
                                    releaseName:
                                      type: string
                                    skipCrds:
                                      type: boolean
                                    skipSchemaValidation:
                                      type: boolean
                                    skipTests:
                                      type: boolean
                                    valueFiles:
                                      items:
                                        type: string
                                      type: array
                                    values:
                                      type: string
                                    valuesObject:
                                      x-kubernetes-preserve-unknown-fields: true
                                    version:
                                      type: string
                                  type: object
                                kustomize:
                                  properties:
                                    apiVersions:
                                      items:
                                        type: string
                                      type: array
                                    commonAnnotations:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    commonAnnotationsEnvsubst:
                                      type: boolean
                                    commonLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    components:
                                      items:
                                        type: string
                                      type: array
                                    forceCommonAnnotations:
                                      type: boolean
                                    forceCommonLabels:
                                      type: boolean
                                    ignoreMissingComponents:
                                      type: boolean
                                    images:
                                      items:
                                        type: string
                                      type: array
                                    kubeVersion:
                                      type: string
                                    labelIncludeTemplates:
                                      type: boolean
                                    labelWithoutSelector:
                                      type: boolean
                                    namePrefix:
                                      type: string
                                    nameSuffix:
                                      type: string
                                    namespace:
                                      type: string
                                    patches:
                                      items:
                                        properties:
                                          options:
                                            additionalProperties:
                                              type: boolean
                                            type: object
                                          patch:
                                            type: string
                                          path:
                                            type: string
                                          target:
                                            properties:
                                              annotationSelector:
                                                type: string
                                              group:
                                                type: string
                                              kind:
                                                type: string
                                              labelSelector:
                                                type: string
                                              name:
                                                type: string
                                              namespace:
                                                type: string
                                              version:
                                                type: string
                                            type: object
                                        type: object
                                      type: array
                                    replicas:
                                      items:
                                        properties:
                                          count:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            x-kubernetes-int-or-string: true
                                          name:
                                            type: string
                                        type: object
                                      type: array
                                    version:
                                      type: string
                                  type: object
                                name:
                                  type: string
                                path:
                                  type: string
                                plugin:
                                  properties:
                                    env:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        type: object
                                      type: array
                                    name:
                                      type: string
                                    parameters:
                                      items:
                                        properties:
                                          array:
                                            items:
                                              type: string
                                            type: array
                                          map:
                                            additionalProperties:
                                              type: string
                                            type: object
                                          name:
                                            type: string
                                          string:
                                            type: string
                                        type: object
                                      type: array
                                  type: object
                                ref:
                                  type: string
                                repoURL:
                                  type: string
                                tagPrefix:
                                  type: string
                                targetRevision:
                                  type: string
                              type: object
                            type: array
                        type: object
                    type: object
                  previouslyDeployed:
                    description: Up to four other revisions that were deployed before it, the latest first.
                    items:
                      properties:
                        deployedAt:
                          description: When its last sync ended, in RFC 3339.
                          type: string
                        revision:
                          description: The commit, or the chart's version.
                          type: string
                        revisions:
                          description: The revision of each item of sources.
                          items:
                            type: string
                          type: array
                        targetRevision:
                          description: What the source asked for, such as a tag or a branch.
                          type: string
                        targetRevisions:
                          description: What each item of sources asked for.
                          items:
                            type: string
                          type: array
                      type: object
                    type: array
                  reconciledAt:
                    format: date-time
                    type: string
                  resourceHealthSource:
                    type: string
                  resources:
                    items:
                      properties:
                        group:
                          type: string
                        health:
                          properties:
                            lastTransitionTime:
                              format: date-time
                              type: string
                            message:
                              type: string
                            status:
                              type: string
                          type: object
                        hook:
                          type: boolean
                        kind:
                          type: string
                        name:
                          type: string
                        namespace:
                          type: string
                        requiresDeletionConfirmation:
                          type: boolean
                        requiresPruning:
                          type: boolean
                        status:
                          type: string
                        syncWave:
                          format: int64
                          type: integer
                        version:
                          type: string
                      type: object
                    type: array
                  sourceHydrator:
                    properties:
                      currentOperation:
                        properties:
                          drySHA:
                            type: string
                          finishedAt:
                            format: date-time
                            type: string
                          hydratedSHA:
                            type: string
                          message:
                            type: string
                          phase:
                            type: string
                          sourceHydrator:
                            properties:
                              drySource:
                                properties:
                                  directory:
                                    properties:
                                      exclude:
                                        type: string
                                      include:
                                        type: string
                                      jsonnet:
                                        properties:
                                          extVars:
                                            items:
                                              properties:
                                                code:
                                                  type: boolean
                                                name:
                                                  type: string
                                                value:
                                                  type: string
                                              type: object
                                            type: array
                                          libs:
                                            items:
                                              type: string
                                            type: array
                                          tlas:
                                            items:
                                              properties:
                                                code:
                                                  type: boolean
                                                name:
                                                  type: string
                                                value:
                                                  type: string
                                              type: object
                                            type: array
                                        type: object
                                      recurse:
                                        type: boolean
                                    type: object
                                  helm:
                                    properties:
                                      apiVersions:
                                        items:
                                          type: string
                                        type: array
                                      fileParameters:
                                        items:
                                          properties:
                                            name:
                                              type: string
                                            path:
                                              type: string
                                          type: object
                                        type: array
                                      ignoreMissingValueFiles:
                                        type: boolean
                                      kubeVersion:
                                        type: string
                                      namespace:
                                        type: string
                                      parameters:
                                        items:
                                          properties:
                                            forceString:
                                              type: boolean
                                            name:
                                              type: string
                                            value:
                                              type: string
                                          type: object
                                        type: array
                                      passCredentials:
                                        type: boolean
                                      releaseName:
                                        type: string
                                      skipCrds:
                                        type: boolean
                                      skipSchemaValidation:
                                        type: boolean
                                      skipTests:
                                        type: boolean
                                      valueFiles:
                                        items:
                                          type: string
                                        type: array
                                      values:
                                        type: string
                                      valuesObject:
                                        x-kubernetes-preserve-unknown-fields: true
                                      version:
                                        type: string
                                    type: object
                                  kustomize:
                                    properties:
                                      apiVersions:
                                        items:
                                          type: string
                                        type: array
                                      commonAnnotations:
                                        additionalProperties:
                                          type: string
                                        type: object
                                      commonAnnotationsEnvsubst:
                                        type: boolean
                                      commonLabels:
                                        additionalProperties:
                                          type: string
                                        type: object
                                      components:
                                        items:
                                          type: string
                                        type: array
                                      forceCommonAnnotations:
                                        type: boolean
                                      forceCommonLabels:
                                        type: boolean
                                      ignoreMissingComponents:
                                        type: boolean
                                      images:
                                        items:
                                          type: string
                                        type: array
                                      kubeVersion:
                                        type: string
                                      labelIncludeTemplates:
                                        type: boolean
                                      labelWithoutSelector:
                                        type: boolean
                                      namePrefix:
                                        type: string
                                      nameSuffix:
                                        type: string
                                      namespace:
                                        type: string
                                      patches:
                                        items:
                                          properties:
                                            options:
                                              additionalProperties:
                                                type: boolean
                                              type: object
                                            patch:
                                              type: string
                                            path:
                                              type: string
                                            target:
                                              properties:
                                                annotationSelector:
                                                  type: string
                                                group:
                                                  type: string
                                                kind:
                                                  type: string
                                                labelSelector:
                                                  type: string
                                                name:
                                                  type: string
                                                namespace:
                                                  type: string
                                                version:
                                                  type: string
                                              type: object
                                          type: object
                                        type: array
                                      replicas:
                                        items:
                                          properties:
                                            count:
                                              anyOf:
                                              - type: integer
                                              - type: string
                                              x-kubernetes-int-or-string: true
                                            name:
                                              type: string
                                          type: object
                                        type: array
                                      version:
                                        type: string
                                    type: object
                                  path:
                                    type: string
                                  plugin:
                                    properties:
                                      env:
                                        items:
                                          properties:
                                            name:
                                              type: string
                                            value:
                                              type: string
                                          type: object
                                        type: array
                                      name:
                                        type: string
                                      parameters:
                                        items:
                                          properties:
                                            array:
                                              items:
                                                type: string
                                              type: array
                                            map:
                                              additionalProperties:
                                                type: string
                                              type: object
                                            name:
                                              type: string
                                            string:
                                              type: string
                                          type: object
                                        type: array
                                    type: object
                                  repoURL:
                                    type: string
                                  targetRevision:
                                    type: string
                                type: object
                              hydrateTo:
                                properties:
                                  targetBranch:
                                    type: string
                                type: object
                              syncSource:
                                properties:
                                  path:
                                    type: string
                                  repoURL:
                                    type: string
                                  targetBranch:
                                    type: string
                                type: object
                            type: object
                          startedAt:
                            format: date-time
                            type: string
                        type: object
                      lastComparedDryRevision:
                        type: string
                      lastSuccessfulOperation:
                        properties:
                          drySHA:
                            type: string
                          hydratedSHA:
                            type: string
                          sourceHydrator:
                            properties:
                              drySource:
                                properties:
                                  directory:
                                    properties:
                                      exclude:
                                        type: string
                                      include:
                                        type: string
                                      jsonnet:
                                        properties:
                                          extVars:
                                            items:
                                              properties:
                                                code:
                                                  type: boolean
                                                name:
                                                  type: string
                                                value:
                                                  type: string
                                              type: object
                                            type: array
                                          libs:
                                            items:
                                              type: string
                                            type: array
                                          tlas:
                                            items:
                                              properties:
                                                code:
                                                  type: boolean
                                                name:
                                                  type: string
                                                value:
                                                  type: string
                                              type: object
                                            type: array
                                        type: object
                                      recurse:
                                        type: boolean
                                    type: object
                                  helm:
                                    properties:
                                      apiVersions:
                                        items:
                                          type: string
                                        type: array
                                      fileParameters:
                                        items:
                                          properties:
                                            name:
                                              type: string
                                            path:
                                              type: string
                                          type: object
                                        type: array
                                      ignoreMissingValueFiles:
                                        type: boolean
                                      kubeVersion:
                                        type: string
                                      namespace:
                                        type: string
                                      parameters:
                                        items:
                                          properties:
                                            forceString:
                                              type: boolean
                                            name:
                                              type: string
                                            value:
                                              type: string
                                          type: object
                                        type: array
                                      passCredentials:
                                        type: boolean
                                      releaseName:
                                        type: string
                                      skipCrds:
                                        type: boolean
                                      skipSchemaValidation:
                                        type: boolean
                                      skipTests:
                                        type: boolean
                                      valueFiles:
                                        items:
                                          type: string
                                        type: array
                                      values:
                                        type: string
                                      valuesObject:
                                        x-kubernetes-preserve-unknown-fields: true
                                      version:
                                        type: string
                                    type: object
                                  kustomize:
                                    properties:
                                      apiVersions:
                                        items:
                                          type: string
                                        type: array
                                      commonAnnotations:
                                        additionalProperties:
                                          type: string
                                        type: object
                                      commonAnnotationsEnvsubst:
                                        type: boolean
                                      commonLabels:
                                        additionalProperties:
                                          type: string
                                        type: object
                                      components:
                                        items:
                                          type: string
                                        type: array
                                      forceCommonAnnotations:
                                        type: boolean
                                      forceCommonLabels:
                                        type: boolean
                                      ignoreMissingComponents:
                                        type: boolean
                                      images:
                                        items:
                                          type: string
                                        type: array
                                      kubeVersion:
                                        type: string
                                      labelIncludeTemplates:
                                        type: boolean
                                      labelWithoutSelector:
                                        type: boolean
                                      namePrefix:
                                        type: string
                                      nameSuffix:
                                        type: string
                                      namespace:
                                        type: string
                                      patches:
                                        items:
                                          properties:
                                            options:
                                              additionalProperties:
                                                type: boolean
                                              type: object
                                            patch:
                                              type: string
                                            path:
                                              type: string
                                            target:
                                              properties:
                                                annotationSelector:
                                                  type: string
                                                group:
                                                  type: string
                                                kind:
                                                  type: string
                                                labelSelector:
                                                  type: string
                                                name:
                                                  type: string
                                                namespace:
                                                  type: string
                                                version:
                                                  type: string
                                              type: object
                                          type: object
                                        type: array
                                      replicas:
                                        items:
                                          properties:
                                            count:
                                              anyOf:
                                              - type: integer
                                              - type: string
                                              x-kubernetes-int-or-string: true
                                            name:
                                              type: string
                                          type: object
                                        type: array
                                      version:
                                        type: string
                                    type: object
                                  path:
                                    type: string
                                  plugin:
                                    properties:
                                      env:
                                        items:
                                          properties:
                                            name:
                                              type: string
                                            value:
                                              type: string
                                          type: object
                                        type: array
                                      name:
                                        type: string
                                      parameters:
                                        items:
                                          properties:
                                            array:
                                              items:
                                                type: string
                                              type: array
                                            map:
                                              additionalProperties:
                                                type: string
                                              type: object
                                            name:
                                              type: string
                                            string:
                                              type: string
                                          type: object
                                        type: array
                                    type: object
                                  repoURL:
                                    type: string
                                  targetRevision:
                                    type: string
                                type: object
                              hydrateTo:
                                properties:
                                  targetBranch:
                                    type: string
                                type: object
                              syncSource:
                                properties:
                                  path:
                                    type: string
                                  repoURL:
                                    type: string
                                  targetBranch:
                                    type: string
                                type: object
                            type: object
                        type: object
                    type: object
                  sourceType:
                    type: string
                  sourceTypes:
                    items:
                      type: string
                    type: array
                  summary:
                    properties:
                      externalURLs:
                        items:
                          type: string
                        type: array
                      images:
                        items:
                          type: string
                        type: array
                      isAppOfApps:
                        type: boolean
                    type: object
                  sync:
                    properties:
                      comparedTo:
                        properties:
                          destination:
                            properties:
                              name:
                                type: string
                              namespace:
                                type: string
                              server:
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          ignoreDifferences:
                            items:
                              properties:
                                group:
                                  type: string
                                jqPathExpressions:
                                  items:
                                    type: string
                                  type: array
                                jsonPointers:
                                  items:
                                    type: string
                                  type: array
                                kind:
                                  type: string
                                managedFieldsManagers:
                                  items:
                                    type: string
                                  type: array
                                name:
                                  type: string
                                namespace:
                                  type: string
                              type: object
                            type: array
                          source:
                            properties:
                              chart:
                                type: string
                              directory:
                                properties:
                                  exclude:
                                    type: string
                                  include:
                                    type: string
                                  jsonnet:
                                    properties:
                                      extVars:
                                        items:
                                          properties:
                                            code:
                                              type: boolean
                                            name:
                                              type: string
                                            value:
                                              type: string
                                          type: object
                                        type: array
                                      libs:
                                        items:
                                          type: string
                                        type: array
                                      tlas:
                                        items:
                                          properties:
                                            code:
                                              type: boolean
                                            name:
                                              type: string
                                            value:
                                              type: string
                                          type: object
                                        type: array
                                    type: object
                                  recurse:
                                    type: boolean
                                type: object
                              helm:
                                properties:
                                  apiVersions:
                                    items:
                                      type: string
                                    type: array
                                  fileParameters:
                                    items:
                                      properties:
                                        name:
                                          type: string
                                        path:
                                          type: string
                                      type: object
                                    type: array
                                  ignoreMissingValueFiles:
                                    type: boolean
                                  kubeVersion:
                                    type: string
                                  namespace:
                                    type: string
                                  parameters:
                                    items:
                                      properties:
                                        forceString:
                                          type: boolean
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      type: object
                                    type: array
                                  passCredentials:
                                    type: boolean
                                  releaseName:
                                    type: string
                                  skipCrds:
                                    type: boolean
                                  skipSchemaValidation:
                                    type: boolean
                                  skipTests:
                                    type: boolean
                                  valueFiles:
                                    items:
                                      type: string
                                    type: array
                                  values:
                                    type: string
                                  valuesObject:
                                    x-kubernetes-preserve-unknown-fields: true
                                  version:
                                    type: string
                                type: object
                              kustomize:
                                properties:
                                  apiVersions:
                                    items:
                                      type: string
                                    type: array
                                  commonAnnotations:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  commonAnnotationsEnvsubst:
                                    type: boolean
                                  commonLabels:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  components:
                                    items:
                                      type: string
                                    type: array
                                  forceCommonAnnotations:
                                    type: boolean
                                  forceCommonLabels:
                                    type: boolean
                                  ignoreMissingComponents:
                                    type: boolean
                                  images:
                                    items:
                                      type: string
                                    type: array
                                  kubeVersion:
                                    type: string
                                  labelIncludeTemplates:
                                    type: boolean
                                  labelWithoutSelector:
                                    type: boolean
                                  namePrefix:
                                    type: string
                                  nameSuffix:
                                    type: string
                                  namespace:
                                    type: string
                                  patches:
                                    items:
                                      properties:
                                        options:
                                          additionalProperties:
                                            type: boolean
                                          type: object
                                        patch:
                                          type: string
                                        path:
                                          type: string
                                        target:
                                          properties:
                                            annotationSelector:
                                              type: string
                                            group:
                                              type: string
                                            kind:
                                              type: string
                                            labelSelector:
                                              type: string
                                            name:
                                              type: string
                                            namespace:
                                              type: string
                                            version:
                                              type: string
                                          type: object
                                      type: object
                                    type: array
                                  replicas:
                                    items:
                                      properties:
                                        count:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          x-kubernetes-int-or-string: true
                                        name:
                                          type: string
                                      type: object
                                    type: array
                                  version:
                                    type: string
                                type: object
                              name:
                                type: string
                              path:
                                type: string
                              plugin:
                                properties:
                                  env:
                                    items:
                                      properties:
                                        name:
                                          type: string
                                        value:
                                          type: string
                                      type: object
                                    type: array
                                  name:
                                    type: string
                                  parameters:
                                    items:
                                      properties:
                                        array:
                                          items:
                                            type: string
                                          type: array
                                        map:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        name:
                                          type: string
                                        string:
                                          type: string
                                      type: object
                                    type: array
                                type: object
                              ref:
                                type: string
                              repoURL:
                                type: string
                              tagPrefix:
                                type: string
                              targetRevision:
                                type: string
                            type: object
                          sources:
                            items:
                              properties:
                                chart:
                                  type: string
                                directory:
                                  properties:
                                    exclude:
                                      type: string
                                    include:
                                      type: string
                                    jsonnet:
                                      properties:
                                        extVars:
                                          items:
                                            properties:
                                              code:
                                                type: boolean
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            type: object
                                          type: array
                                        libs:
                                          items:
                                            type: string
                                          type: array
                                        tlas:
                                          items:
                                            properties:
                                              code:
                                                type: boolean
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            type: object
                                          type: array
                                      type: object
                                    recurse:
                                      type: boolean
                                  type: object
                                helm:
                                  properties:
                                    apiVersions:
                                      items:
                                        type: string
                                      type: array
                                    fileParameters:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          path:
                                            type: string
                                        type: object
                                      type: array
                                    ignoreMissingValueFiles:
                                      type: boolean
                                    kubeVersion:
                                      type: string
                                    namespace:
                                      type: string
                                    parameters:
                                      items:
                                        properties:
                                          forceString:
                                            type: boolean
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        type: object
                                      type: array
                                    passCredentials:
                                      type: boolean
                                    releaseName:
                                      type: string
                                    skipCrds:
                                      type: boolean
                                    skipSchemaValidation:
                                      type: boolean
                                    skipTests:
                                      type: boolean
                                    valueFiles:
                                      items:
                                        type: string
                                      type: array
                                    values:
                                      type: string
                                    valuesObject:
                                      x-kubernetes-preserve-unknown-fields: true
                                    version:
                                      type: string
                                  type: object
                                kustomize:
                                  properties:
                                    apiVersions:
                                      items:
                                        type: string
                                      type: array
                                    commonAnnotations:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    commonAnnotationsEnvsubst:
                                      type: boolean
                                    commonLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    components:
                                      items:
                                        type: string
                                      type: array
                                    forceCommonAnnotations:
                                      type: boolean
                                    forceCommonLabels:
                                      type: boolean
                                    ignoreMissingComponents:
                                      type: boolean
                                    images:
                                      items:
                                        type: string
                                      type: array
                                    kubeVersion:
                                      type: string
                                    labelIncludeTemplates:
                                      type: boolean
                                    labelWithoutSelector:
                                      type: boolean
                                    namePrefix:
                                      type: string
                                    nameSuffix:
                                      type: string
                                    namespace:
                                      type: string
                                    patches:
                                      items:
                                        properties:
                                          options:
                                            additionalProperties:
                                              type: boolean
                                            type: object
                                          patch:
                                            type: string
                                          path:
                                            type: string
                                          target:
                                            properties:
                                              annotationSelector:
                                                type: string
                                              group:
                                                type: string
                                              kind:
                                                type: string
                                              labelSelector:
                                                type: string
                                              name:
                                                type: string
                                              namespace:
                                                type: string
                                              version:
                                                type: string
                                            type: object
                                        type: object
                                      type: array
                                    replicas:
                                      items:
                                        properties:
                                          count:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            x-kubernetes-int-or-string: true
                                          name:
                                            type: string
                                        type: object
                                      type: array
                                    version:
                                      type: string
                                  type: object
                                name:
                                  type: string
                                path:
                                  type: string
                                plugin:
                                  properties:
                                    env:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        type: object
                                      type: array
                                    name:
                                      type: string
                                    parameters:
                                      items:
                                        properties:
                                          array:
                                            items:
                                              type: string
                                            type: array
                                          map:
                                            additionalProperties:
                                              type: string
                                            type: object
                                          name:
                                            type: string
                                          string:
                                            type: string
                                        type: object
                                      type: array
                                  type: object
                                ref:
                                  type: string
                                repoURL:
                                  type: string
                                tagPrefix:
                                  type: string
                                targetRevision:
                                  type: string
                              type: object
                            type: array
                        type: object
                      revision:
                        type: string
                      revisions:
                        items:
                          type: string
                        type: array
                      status:
                        type: string
                    type: object
                  syncRequest:
                    description: >-
                      What became of the sync that the annotation
                      argocd.crossplane.io/sync-requested-at asks for.
                    properties:
                      message:
                        description: What the sync is waiting for, or how it ended.
                        type: string
                      phase:
                        description: >-
                          Pending, Running, Terminating, Succeeded, Failed or Error. Unknown if Argo CD
                          no longer tells.
                        type: string
                      requestedAt:
                        description: The annotation's value.
                        type: string
                    type: object
                type: object
              conditions:
                description: The object's state, aspect by aspect.
                items:
                  description: One aspect of the object's state.
                  properties:
                    lastTransitionTime:
                      description: When the status or the reason last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, in a sentence.
                      type: string
                    observedGeneration:
                      description: The metadata.generation that the condition is about.
                      format: int64
                      type: integer
                    reason:
                      description: Why, in one word.
                      type: string
                    status:
                      description: True, False or Unknown.
                      type: string
                    type:
                      description: The aspect. Each type is listed once.
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - lastTransitionTime
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              lastHandledReconcileAt:
                description: The last crossplane.io/reconcile-requested-at value that was acted on.
                type: string
              observedDigest:
                description: >-
                  Lets a restarted provider see that nothing has changed since this status was
                  written.
                type: string
              observedGeneration:
                description: The metadata.generation that was last reconciled.
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
