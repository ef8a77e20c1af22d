apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: projects.projects.m.argocd.crossplane.io
spec:
  group: projects.m.argocd.crossplane.io
  names:
    categories:
    - crossplane
    - managed
    - argocd
    kind: Project
    listKind: ProjectList
    plural: projects
    singular: project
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
    - jsonPath: .metadata.annotations.crossplane\.io/external-name
      name: EXTERNAL-NAME
      priority: 0
      type: string
    - jsonPath: .spec.forProvider.description
      name: DESCRIPTION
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
          An Argo CD project. A field that the manifest has never declared is left as it
          is.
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
                  annotations:
                    additionalProperties:
                      type: string
                    description: Annotations of the Argo CD object. Keys that others add are left alone.
                    type: object
                  clusterResourceBlacklist:
                    description: The cluster-scoped resources that may not be deployed.
                    items:
                      properties:
                        group:
                          description: The resource's API group. Empty is the core group.
                          type: string
                        kind:
                          description: The resource's kind.
                          type: string
                        name:
                          description: A glob for the resource's name. Empty matches every name.
                          type: string
                      type: object
                    type: array
                  clusterResourceWhitelist:
                    description: The cluster-scoped resources that may be deployed. Empty allows none.
                    items:
                      properties:
                        group:
                          description: The resource's API group. Empty is the core group.
                          type: string
                        kind:
                          description: The resource's kind.
                          type: string
                        name:
                          description: A glob for the resource's name. Empty matches every name.
                          type: string
                      type: object
                    type: array
                  description:
                    description: What the project is for.
                    type: string
                  destinationServiceAccounts:
                    description: >-
                      The service account that syncs impersonate in each destination. The first match
                      is used.
                    items:
                      properties:
                        defaultServiceAccount:
                          description: The service account to impersonate, as `NAME` or `NAMESPACE:NAME`.
                          type: string
                        namespace:
                          description: A glob for the destination namespace.
                          type: string
                        server:
                          description: A glob for the URL of the destination cluster.
                          type: string
                      type: object
                    type: array
                  destinations:
                    description: >-
                      Globs for the clusters and namespaces that Applications may deploy to. A
                      leading `!` forbids the matches.
                    items:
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
                    type: array
                  finalizers:
                    description: Finalizers of the Argo CD object. Those that others add are left alone.
                    items:
                      type: string
                    type: array
                  namespaceResourceBlacklist:
                    description: The namespaced kinds that may not be deployed.
                    items:
                      properties:
                        group:
                          description: The resource's API group. Empty is the core group.
                          type: string
                        kind:
                          description: The resource's kind.
                          type: string
                      type: object
                    type: array
                  namespaceResourceWhitelist:
                    description: The namespaced kinds that may be deployed. Empty allows all.
                    items:
                      properties:
                        group:
                          description: The resource's API group. Empty is the core group.
                          type: string
                        kind:
                          description: The resource's kind.
                          type: string
                      type: object
                    type: array
                  orphanedResources:
                    description: >-
                      Look for resources in destination namespaces that belong to no Application.
                      Even an empty object turns this on.
                    properties:
                      ignore:
                        description: Resources that are never reported.
                        items:
                          properties:
                            group:
                              description: The resource's API group. Empty is the core group.
                              type: string
                            kind:
                              description: A glob for the kind. Empty matches every kind.
                              type: string
                            name:
                              description: A glob for the name. Empty matches every name.
                              type: string
                          type: object
                        type: array
                      warn:
                        description: Put a warning on each Application whose namespace has such resources.
                        type: boolean
                    type: object
                  permitOnlyProjectScopedClusters:
                    description: Allow only the clusters that are scoped to this project as destinations.
                    type: boolean
                  projectLabels:
                    additionalProperties:
                      type: string
                    description: Labels of the Argo CD object. Keys that others add are left alone.
                    type: object
                  roles:
                    description: Sets of permissions within the project, for groups and tokens.
                    items:
                      properties:
                        description:
                          description: What the role is for.
                          type: string
                        groups:
                          description: The single sign-on groups whose members have the role.
                          items:
                            type: string
                          type: array
                        jwtTokens:
                          description: The tokens that have been issued for the role.
                          items:
                            properties:
                              exp:
                                description: When the token expires, in Unix seconds. Zero means never.
                                format: int64
                                type: integer
                              iat:
                                description: When the token was issued, in Unix seconds.
                                format: int64
                                type: integer
                              id:
                                description: The token's identifier.
                                type: string
                            type: object
                          type: array
                        name:
                          description: The role's name. Policies refer to it as `proj:PROJECT:NAME`.
                          type: string
                        policies:
                          description: >-
                            Rules of the form `p, proj:PROJECT:ROLE, RESOURCE, ACTION, PROJECT/OBJECT,
                            allow`.
                          items:
                            type: string
                          type: array
                      type: object
                    type: array
                  signatureKeys:
                    description: >-
                      GnuPG keys, one of which must have signed a commit for it to be synced.
                      Superseded by `sourceIntegrity`.
                    items:
                      properties:
                        keyID:
                          description: The key's ID, in hexadecimal.
                          type: string
                      type: object
                    type: array
                  sourceIntegrity:
                    description: Checks that a source must pass before it is used.
                    properties:
                      git:
                        description: The checks for Git sources.
                        properties:
                          policies:
                            description: What to check in which repositories.
                            items:
                              properties:
                                gpg:
                                  description: The GnuPG signatures to demand.
                                  properties:
                                    keys:
                                      description: The IDs of the keys to trust, which must be in Argo CD's keyring.
                                      items:
                                        type: string
                                      type: array
                                    mode:
                                      description: "What must be signed: `none`, `head` (the target commit or tag) or `strict` (its history too)."
                                      type: string
                                  type: object
                                repos:
                                  description: The repositories that the policy covers.
                                  items:
                                    properties:
                                      url:
                                        description: A glob for the repository's URL.
                                        type: string
                                    type: object
                                  type: array
                              type: object
                            type: array
                        type: object
                    type: object
                  sourceNamespaces:
                    description: >-
                      The namespaces besides Argo CD's own in which the project's Applications may
                      live.
                    items:
                      type: string
                    type: array
                  sourceRepos:
                    description: >-
                      Globs for the repositories that Applications may use. A leading `!` forbids the
                      matches.
                    items:
                      type: string
                    type: array
                  sourceReposRefs:
                    description: Names the Repository resources to take sourceRepos from.
                    items:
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
                    type: array
                  sourceReposSelector:
                    description: Selects the Repository resources to take sourceRepos from.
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
                  syncWindows:
                    description: Times at which syncs are allowed or denied.
                    items:
                      properties:
                        andOperator:
                          description: >-
                            Cover an Application only if it matches all of `applications`, `namespaces` and
                            `clusters` that are set, instead of any.
                          type: boolean
                        applications:
                          description: Globs for the names of the Applications that it covers.
                          items:
                            type: string
                          type: array
                        clusters:
                          description: Globs for the names or URLs of the clusters that it covers.
                          items:
                            type: string
                          type: array
                        description:
                          description: Why the window exists.
                          type: string
                        duration:
                          description: How long it stays open, such as `1h30m`.
                          type: string
                        kind:
                          description: "`allow` or `deny`. A deny window wins where they overlap."
                          type: string
                        manualSync:
                          description: Let manual syncs through when the window would block them.
                          type: boolean
                        namespaces:
                          description: Globs for the destination namespaces that it covers.
                          items:
                            type: string
                          type: array
                        schedule:
                          description: When the window opens, as a cron expression.
                          type: string
                        syncOverrun:
                          description: >-
                            Let a sync that began while it was permitted run on after this window starts to
                            block it.
                          type: boolean
                        timeZone:
                          description: The schedule's time zone, such as `Europe/Berlin`. Defaults to UTC.
                          type: string
                      type: object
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
                type: array
              providerConfigRef:
                default:
                  kind: ClusterProviderConfig
                  name: default
                description: The config that says how to reach the server.
                properties:
                  kind:
                    description: ProviderConfig, in this namespace, or ClusterProviderConfig.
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
          status:
            description: The observed state.
            properties:
              atProvider:
                description: The external object as it was last seen.
                properties:
                  jwtTokensByRole:
                    additionalProperties:
                      properties:
                        items:
                          description: One record for each token.
                          items:
                            properties:
                              exp:
                                description: When the token expires, in Unix seconds. Zero means never.
                                format: int64
                                type: integer
                              iat:
                                description: When the token was issued, in Unix seconds.
                                format: int64
                                type: integer
                              id:
                                description: The token's identifier.
                                type: string
                            type: object
                          type: array
                      type: object
                    description: The issued tokens, by the name of their role.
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
