apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: projects.projects.argocd.crossplane.io
spec:
  group: projects.argocd.crossplane.io
  names:
    categories:
    - crossplane
    - managed
    - argocd
    kind: Project
    listKind: ProjectList
    plural: projects
    singular: project
  scope: Cluster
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
              deletionPolicy:
                default: Delete
                description: >-
                  Whether deleting this resource deletes the external object, while
                  managementPolicies is "*".
                enum:
                - Orphan
                - Delete
                type: string
              forProvider:
                description: The external object as it should be.
                properties:
                  adoption:
                    description: >-
                      Whether to take over an object that this resource did not create. Never refuses
                      it, and Always takes it. Unset, it is taken.
                    enum:
                    - Never
                    - Always
                    type: string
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
                          maxLength: 2048
                          type: string
                        policies:
                          description: >-
                            Rules of the form `p, proj:PROJECT:ROLE, RESOURCE, ACTION, PROJECT/OBJECT,
                            allow`.
                          items:
                            maxLength: 2048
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
                      maxLength: 2048
                      type: string
                    type: array
                  sourceReposRefs:
                    description: Names the Repository resources to take sourceRepos from.
                    items:
                      properties:
                        name:
                          description: The resource's name.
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
                          maxLength: 2048
                          type: string
                        kind:
                          description: "`allow` or `deny`. A deny window wins where they overlap."
                          maxLength: 2048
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
                          maxLength: 2048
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
                maxItems: 64
                type: array
              providerConfigRef:
                default:
                  name: default
                description: The config that says how to reach the server.
                properties:
                  name:
                    description: Its name.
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
              writeConnectionSecretToRef:
                description: The Secret that receives this resource's connection details.
                properties:
                  name:
                    description: Its name.
                    type: string
                  namespace:
                    description: Its namespace.
                    type: string
                required:
                - name
                - namespace
                type: object
            required:
            - forProvider
            type: object
            x-kubernetes-validations:
            - message: sourceRepos[] repeats an earlier item; list each repository once
              messageExpression: "[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i, self.?forProvider.?sourceRepos[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && (self.?forProvider.?sourceRepos[?i].orValue('') != '') && [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(k, k < i && self.?forProvider.?sourceRepos[?k].orValue('') == self.forProvider.sourceRepos[i]), \"sourceRepos[%d] repeats an earlier item; list each repository once\".format([i]))[0]"
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() ||
                !([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, self.?forProvider.?sourceRepos[?i].hasValue() && ('*' in
                self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in
                self.managementPolicies) && (self.?forProvider.?sourceRepos[?i].orValue('') != '') &&
                [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(k, k < i &&
                self.?forProvider.?sourceRepos[?k].orValue('') == self.forProvider.sourceRepos[i])))
            - message: sourceRepos[] repeats an earlier item; list each repository once
              messageExpression: "[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i, self.?forProvider.?sourceRepos[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && (self.?forProvider.?sourceRepos[?i].orValue('') != '') && [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(k, k < i && self.?forProvider.?sourceRepos[?k].orValue('') == self.forProvider.sourceRepos[i]), \"sourceRepos[%d] repeats an earlier item; list each repository once\".format([i]))[0]"
              rule: "!([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, self.?forProvider.?sourceRepos[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && (self.?forProvider.?sourceRepos[?i].orValue('') != '') && [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(k, k < i && self.?forProvider.?sourceRepos[?k].orValue('') == self.forProvider.sourceRepos[i]))) || [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, oldSelf.?forProvider.?sourceRepos[?i].hasValue() && ('*' in oldSelf.managementPolicies || 'Create' in oldSelf.managementPolicies || 'Update' in oldSelf.managementPolicies) && (oldSelf.?forProvider.?sourceRepos[?i].orValue('') != '') && [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(k, k < i && oldSelf.?forProvider.?sourceRepos[?k].orValue('') == oldSelf.forProvider.sourceRepos[i]))"
            - message: roles[].name is not valid; use letters and digits, with - or _ only between them
              messageExpression: "[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i, self.?forProvider.?roles[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !(self.?forProvider.?roles[?i].?name.hasValue() && self.forProvider.roles[i].name.matches(r'^[a-zA-Z0-9]([-_a-zA-Z0-9]*[a-zA-Z0-9])?$')), \"roles[%d].name is \\\"%s\\\"; use letters and digits, with - or _ only between them\".format([i, self.?forProvider.?roles[?i].?name.orValue('')]))[0]"
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() ||
                !([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, self.?forProvider.?roles[?i].hasValue() && ('*' in self.managementPolicies
                || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies)
                && !(self.?forProvider.?roles[?i].?name.hasValue() &&
                self.forProvider.roles[i].name.matches(r'^[a-zA-Z0-9]([-_a-zA-Z0-9]*[a-zA-Z0-9])?$'))))
            - message: roles[].name is not valid; use letters and digits, with - or _ only between them
              messageExpression: "[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i, self.?forProvider.?roles[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !(self.?forProvider.?roles[?i].?name.hasValue() && self.forProvider.roles[i].name.matches(r'^[a-zA-Z0-9]([-_a-zA-Z0-9]*[a-zA-Z0-9])?$')), \"roles[%d].name is \\\"%s\\\"; use letters and digits, with - or _ only between them\".format([i, self.?forProvider.?roles[?i].?name.orValue('')]))[0]"
              rule: "!([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, self.?forProvider.?roles[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !(self.?forProvider.?roles[?i].?name.hasValue() && self.forProvider.roles[i].name.matches(r'^[a-zA-Z0-9]([-_a-zA-Z0-9]*[a-zA-Z0-9])?$')))) || [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, oldSelf.?forProvider.?roles[?i].hasValue() && ('*' in oldSelf.managementPolicies || 'Create' in oldSelf.managementPolicies || 'Update' in oldSelf.managementPolicies) && !(oldSelf.?forProvider.?roles[?i].?name.hasValue() && oldSelf.forProvider.roles[i].name.matches(r'^[a-zA-Z0-9]([-_a-zA-Z0-9]*[a-zA-Z0-9])?$')))"
            - message: >-
                roles[].name is not valid; an earlier role has that name, so merge the two or
                rename one
              messageExpression: "[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i, self.?forProvider.?roles[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && (self.?forProvider.?roles[?i].?name.orValue('') != '') && [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(k, k < i && self.?forProvider.?roles[?k].?name.orValue('') == self.forProvider.roles[i].name), \"roles[%d].name is \\\"%s\\\"; an earlier role has that name, so merge the two or rename one\".format([i, self.?forProvider.?roles[?i].?name.orValue('')]))[0]"
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() ||
                !([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, self.?forProvider.?roles[?i].hasValue() && ('*' in self.managementPolicies
                || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies)
                && (self.?forProvider.?roles[?i].?name.orValue('') != '') &&
                [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(k, k < i &&
                self.?forProvider.?roles[?k].?name.orValue('') == self.forProvider.roles[i].name)))
            - message: >-
                roles[].name is not valid; an earlier role has that name, so merge the two or
                rename one
              messageExpression: "[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i, self.?forProvider.?roles[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && (self.?forProvider.?roles[?i].?name.orValue('') != '') && [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(k, k < i && self.?forProvider.?roles[?k].?name.orValue('') == self.forProvider.roles[i].name), \"roles[%d].name is \\\"%s\\\"; an earlier role has that name, so merge the two or rename one\".format([i, self.?forProvider.?roles[?i].?name.orValue('')]))[0]"
              rule: "!([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, self.?forProvider.?roles[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && (self.?forProvider.?roles[?i].?name.orValue('') != '') && [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(k, k < i && self.?forProvider.?roles[?k].?name.orValue('') == self.forProvider.roles[i].name))) || [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, oldSelf.?forProvider.?roles[?i].hasValue() && ('*' in oldSelf.managementPolicies || 'Create' in oldSelf.managementPolicies || 'Update' in oldSelf.managementPolicies) && (oldSelf.?forProvider.?roles[?i].?name.orValue('') != '') && [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(k, k < i && oldSelf.?forProvider.?roles[?k].?name.orValue('') == oldSelf.forProvider.roles[i].name))"
            - message: >-
                roles[].policies[] is not valid; write six parts, as in "p, proj:PROJECT:ROLE,
                applications, get, PROJECT/*, allow"
              messageExpression: "[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i, [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(j, self.?forProvider.?roles[?i].?policies[?j].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !(self.?forProvider.?roles[?i].?policies[?j].hasValue() && self.forProvider.roles[i].policies[j].matches(r'^ *p *(,[^,]*){4}, *(allow|deny) *$')), \"roles[%d].policies[%d] is \\\"%s\\\"; write six parts, as in \\\"p, proj:PROJECT:ROLE, applications, get, PROJECT/*, allow\\\"\".format([i, j, self.?forProvider.?roles[?i].?policies[?j].orValue('')]))).filter(m, size(m) > 0)[0][0]"
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() ||
                !([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, self.?forProvider.?roles[?i].hasValue() &&
                [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(j,
                self.?forProvider.?roles[?i].?policies[?j].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies ||
                'Update' in self.managementPolicies) &&
                !(self.?forProvider.?roles[?i].?policies[?j].hasValue() && self.forProvider.roles[i].policies[j].matches(r'^ *p
                *(,[^,]*){4}, *(allow|deny) *$')))))
            - message: >-
                roles[].policies[] is not valid; write six parts, as in "p, proj:PROJECT:ROLE,
                applications, get, PROJECT/*, allow"
              messageExpression: "[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i, [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(j, self.?forProvider.?roles[?i].?policies[?j].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !(self.?forProvider.?roles[?i].?policies[?j].hasValue() && self.forProvider.roles[i].policies[j].matches(r'^ *p *(,[^,]*){4}, *(allow|deny) *$')), \"roles[%d].policies[%d] is \\\"%s\\\"; write six parts, as in \\\"p, proj:PROJECT:ROLE, applications, get, PROJECT/*, allow\\\"\".format([i, j, self.?forProvider.?roles[?i].?policies[?j].orValue('')]))).filter(m, size(m) > 0)[0][0]"
              rule: "!([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, self.?forProvider.?roles[?i].hasValue() && [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(j, self.?forProvider.?roles[?i].?policies[?j].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !(self.?forProvider.?roles[?i].?policies[?j].hasValue() && self.forProvider.roles[i].policies[j].matches(r'^ *p *(,[^,]*){4}, *(allow|deny) *$'))))) || [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, oldSelf.?forProvider.?roles[?i].hasValue() && [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(j, oldSelf.?forProvider.?roles[?i].?policies[?j].hasValue() && ('*' in oldSelf.managementPolicies || 'Create' in oldSelf.managementPolicies || 'Update' in oldSelf.managementPolicies) && !(oldSelf.?forProvider.?roles[?i].?policies[?j].hasValue() && oldSelf.forProvider.roles[i].policies[j].matches(r'^ *p *(,[^,]*){4}, *(allow|deny) *$'))))"
            - message: >-
                roles[].policies[] is not valid; write its second part as proj:PROJECT:ROLE,
                with the name of the role that lists it
              messageExpression: "[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i, [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(j, self.?forProvider.?roles[?i].?policies[?j].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && self.?forProvider.?roles[?i].?name.hasValue() && self.forProvider.roles[i].policies[j].replace(' ', '').split(',')[?1].hasValue() && !self.forProvider.roles[i].policies[j].replace(' ', '').split(',')[?1].value().endsWith(':' + self.forProvider.roles[i].name), \"roles[%d].policies[%d] is \\\"%s\\\"; write its second part as proj:PROJECT:ROLE, with the name of the role that lists it\".format([i, j, self.?forProvider.?roles[?i].?policies[?j].orValue('')]))).filter(m, size(m) > 0)[0][0]"
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() ||
                !([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, self.?forProvider.?roles[?i].hasValue() &&
                [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(j,
                self.?forProvider.?roles[?i].?policies[?j].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies ||
                'Update' in self.managementPolicies) &&
                self.?forProvider.?roles[?i].?name.hasValue() && self.forProvider.roles[i].policies[j].replace(' ',
                '').split(',')[?1].hasValue() && !self.forProvider.roles[i].policies[j].replace(' ',
                '').split(',')[?1].value().endsWith(':' + self.forProvider.roles[i].name))))
            - message: >-
                roles[].policies[] is not valid; write its second part as proj:PROJECT:ROLE,
                with the name of the role that lists it
              messageExpression: "[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i, [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(j, self.?forProvider.?roles[?i].?policies[?j].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && self.?forProvider.?roles[?i].?name.hasValue() && self.forProvider.roles[i].policies[j].replace(' ', '').split(',')[?1].hasValue() && !self.forProvider.roles[i].policies[j].replace(' ', '').split(',')[?1].value().endsWith(':' + self.forProvider.roles[i].name), \"roles[%d].policies[%d] is \\\"%s\\\"; write its second part as proj:PROJECT:ROLE, with the name of the role that lists it\".format([i, j, self.?forProvider.?roles[?i].?policies[?j].orValue('')]))).filter(m, size(m) > 0)[0][0]"
              rule: "!([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, self.?forProvider.?roles[?i].hasValue() && [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(j, self.?forProvider.?roles[?i].?policies[?j].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && self.?forProvider.?roles[?i].?name.hasValue() && self.forProvider.roles[i].policies[j].replace(' ', '').split(',')[?1].hasValue() && !self.forProvider.roles[i].policies[j].replace(' ', '').split(',')[?1].value().endsWith(':' + self.forProvider.roles[i].name)))) || [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, oldSelf.?forProvider.?roles[?i].hasValue() && [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(j, oldSelf.?forProvider.?roles[?i].?policies[?j].hasValue() && ('*' in oldSelf.managementPolicies || 'Create' in oldSelf.managementPolicies || 'Update' in oldSelf.managementPolicies) && oldSelf.?forProvider.?roles[?i].?name.hasValue() && oldSelf.forProvider.roles[i].policies[j].replace(' ', '').split(',')[?1].hasValue() && !oldSelf.forProvider.roles[i].policies[j].replace(' ', '').split(',')[?1].value().endsWith(':' + oldSelf.forProvider.roles[i].name)))"
            - message: syncWindows[].kind is not valid; write allow or deny
              messageExpression: "[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i, self.?forProvider.?syncWindows[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !((self.?forProvider.?syncWindows[?i].?kind.orValue('') in [\"allow\", \"deny\"])), \"syncWindows[%d].kind is \\\"%s\\\"; write allow or deny\".format([i, self.?forProvider.?syncWindows[?i].?kind.orValue('')]))[0]"
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() ||
                !([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, self.?forProvider.?syncWindows[?i].hasValue() && ('*' in
                self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in
                self.managementPolicies) && !((self.?forProvider.?syncWindows[?i].?kind.orValue('') in ["allow",
                "deny"]))))
            - message: syncWindows[].kind is not valid; write allow or deny
              messageExpression: "[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i, self.?forProvider.?syncWindows[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !((self.?forProvider.?syncWindows[?i].?kind.orValue('') in [\"allow\", \"deny\"])), \"syncWindows[%d].kind is \\\"%s\\\"; write allow or deny\".format([i, self.?forProvider.?syncWindows[?i].?kind.orValue('')]))[0]"
              rule: "!([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, self.?forProvider.?syncWindows[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !((self.?forProvider.?syncWindows[?i].?kind.orValue('') in [\"allow\", \"deny\"])))) || [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, oldSelf.?forProvider.?syncWindows[?i].hasValue() && ('*' in oldSelf.managementPolicies || 'Create' in oldSelf.managementPolicies || 'Update' in oldSelf.managementPolicies) && !((oldSelf.?forProvider.?syncWindows[?i].?kind.orValue('') in [\"allow\", \"deny\"])))"
            - message: "syncWindows[].schedule is not valid; write five fields, as in \"0 22 * * 1-5\": minute 0-59, hour 0-23, day 1-31, month 1-12, and weekday 0-6 from Sunday"
              messageExpression: "[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i, self.?forProvider.?syncWindows[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !(self.?forProvider.?syncWindows[?i].?schedule.hasValue() && self.forProvider.syncWindows[i].schedule.matches(r'^((CRON_)?TZ=[^ ]* )?(?i)[\\s\\pZ]*(,|([*?]\\B(-\\w*)?|\\+?0*([1-5]?\\d)(-\\+?0*([1-5]?\\d))?\\b)(/\\+?0*[1-9]\\d*\\b)?)+[\\s\\pZ]+(,|([*?]\\B(-\\w*)?|\\+?0*(1?\\d|2[0-3])(-\\+?0*(1?\\d|2[0-3]))?\\b)(/\\+?0*[1-9]\\d*\\b)?)+[\\s\\pZ]+(,|([*?]\\B(-\\w*)?|\\+?0*([1-9]|[12]\\d|3[01])(-\\+?0*([1-9]|[12]\\d|3[01]))?\\b)(/\\+?0*[1-9]\\d*\\b)?)+[\\s\\pZ]+(,|([*?]\\B(-\\w*)?|\\+?0*([1-9]|1[0-2]|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(-\\+?0*([1-9]|1[0-2]|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))?\\b)(/\\+?0*[1-9]\\d*\\b)?)+[\\s\\pZ]+(,|([*?]\\B(-\\w*)?|\\+?0*([0-6]|sun|mon|tue|wed|thu|fri|sat)(-\\+?0*([0-6]|sun|mon|tue|wed|thu|fri|sat))?\\b)(/\\+?0*[1-9]\\d*\\b)?)+[\\s\\pZ]*$')), \"syncWindows[%d].schedule is \\\"%s\\\"; write five fields, as in \\\"0 22 * * 1-5\\\": minute 0-59, hour 0-23, day 1-31, month 1-12, and weekday 0-6 from Sunday\".format([i, self.?forProvider.?syncWindows[?i].?schedule.orValue('')]))[0]"
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() ||
                !([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, self.?forProvider.?syncWindows[?i].hasValue() && ('*' in
                self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in
                self.managementPolicies) && !(self.?forProvider.?syncWindows[?i].?schedule.hasValue() &&
                self.forProvider.syncWindows[i].schedule.matches(r'^((CRON_)?TZ=[^ ]*
                )?(?i)[\s\pZ]*(,|([*?]\B(-\w*)?|\+?0*([1-5]?\d)(-\+?0*([1-5]?\d))?\b)(/\+?0*[1-9]\d*\b)?)+[\s\pZ]+(,|([*?]\B(-\w*)?|\+?0*(1?\d|2[0-3])(-\+?0*(1?\d|2[0-3]))?\b)(/\+?0*[1-9]\d*\b)?)+[\s\pZ]+(,|([*?]\B(-\w*)?|\+?0*([1-9]|[12]\d|3[01])(-\+?0*([1-9]|[12]\d|3[01]))?\b)(/\+?0*[1-9]\d*\b)?)+[\s\pZ]+(,|([*?]\B(-\w*)?|\+?0*([1-9]|1[0-2]|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(-\+?0*([1-9]|1[0-2]|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))?\b)(/\+?0*[1-9]\d*\b)?)+[\s\pZ]+(,|([*?]\B(-\w*)?|\+?0*([0-6]|sun|mon|tue|wed|thu|fri|sat)(-\+?0*([0-6]|sun|mon|tue|wed|thu|fri|sat))?\b)(/\+?0*[1-9]\d*\b)?)+[\s\pZ]*$'))))
            - message: "syncWindows[].schedule is not valid; write five fields, as in \"0 22 * * 1-5\": minute 0-59, hour 0-23, day 1-31, month 1-12, and weekday 0-6 from Sunday"
              messageExpression: "[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i, self.?forProvider.?syncWindows[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !(self.?forProvider.?syncWindows[?i].?schedule.hasValue() && self.forProvider.syncWindows[i].schedule.matches(r'^((CRON_)?TZ=[^ ]* )?(?i)[\\s\\pZ]*(,|([*?]\\B(-\\w*)?|\\+?0*([1-5]?\\d)(-\\+?0*([1-5]?\\d))?\\b)(/\\+?0*[1-9]\\d*\\b)?)+[\\s\\pZ]+(,|([*?]\\B(-\\w*)?|\\+?0*(1?\\d|2[0-3])(-\\+?0*(1?\\d|2[0-3]))?\\b)(/\\+?0*[1-9]\\d*\\b)?)+[\\s\\pZ]+(,|([*?]\\B(-\\w*)?|\\+?0*([1-9]|[12]\\d|3[01])(-\\+?0*([1-9]|[12]\\d|3[01]))?\\b)(/\\+?0*[1-9]\\d*\\b)?)+[\\s\\pZ]+(,|([*?]\\B(-\\w*)?|\\+?0*([1-9]|1[0-2]|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(-\\+?0*([1-9]|1[0-2]|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))?\\b)(/\\+?0*[1-9]\\d*\\b)?)+[\\s\\pZ]+(,|([*?]\\B(-\\w*)?|\\+?0*([0-6]|sun|mon|tue|wed|thu|fri|sat)(-\\+?0*([0-6]|sun|mon|tue|wed|thu|fri|sat))?\\b)(/\\+?0*[1-9]\\d*\\b)?)+[\\s\\pZ]*$')), \"syncWindows[%d].schedule is \\\"%s\\\"; write five fields, as in \\\"0 22 * * 1-5\\\": minute 0-59, hour 0-23, day 1-31, month 1-12, and weekday 0-6 from Sunday\".format([i, self.?forProvider.?syncWindows[?i].?schedule.orValue('')]))[0]"
              rule: "!([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, self.?forProvider.?syncWindows[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !(self.?forProvider.?syncWindows[?i].?schedule.hasValue() && self.forProvider.syncWindows[i].schedule.matches(r'^((CRON_)?TZ=[^ ]* )?(?i)[\\s\\pZ]*(,|([*?]\\B(-\\w*)?|\\+?0*([1-5]?\\d)(-\\+?0*([1-5]?\\d))?\\b)(/\\+?0*[1-9]\\d*\\b)?)+[\\s\\pZ]+(,|([*?]\\B(-\\w*)?|\\+?0*(1?\\d|2[0-3])(-\\+?0*(1?\\d|2[0-3]))?\\b)(/\\+?0*[1-9]\\d*\\b)?)+[\\s\\pZ]+(,|([*?]\\B(-\\w*)?|\\+?0*([1-9]|[12]\\d|3[01])(-\\+?0*([1-9]|[12]\\d|3[01]))?\\b)(/\\+?0*[1-9]\\d*\\b)?)+[\\s\\pZ]+(,|([*?]\\B(-\\w*)?|\\+?0*([1-9]|1[0-2]|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(-\\+?0*([1-9]|1[0-2]|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))?\\b)(/\\+?0*[1-9]\\d*\\b)?)+[\\s\\pZ]+(,|([*?]\\B(-\\w*)?|\\+?0*([0-6]|sun|mon|tue|wed|thu|fri|sat)(-\\+?0*([0-6]|sun|mon|tue|wed|thu|fri|sat))?\\b)(/\\+?0*[1-9]\\d*\\b)?)+[\\s\\pZ]*$')))) || [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, oldSelf.?forProvider.?syncWindows[?i].hasValue() && ('*' in oldSelf.managementPolicies || 'Create' in oldSelf.managementPolicies || 'Update' in oldSelf.managementPolicies) && !(oldSelf.?forProvider.?syncWindows[?i].?schedule.hasValue() && oldSelf.forProvider.syncWindows[i].schedule.matches(r'^((CRON_)?TZ=[^ ]* )?(?i)[\\s\\pZ]*(,|([*?]\\B(-\\w*)?|\\+?0*([1-5]?\\d)(-\\+?0*([1-5]?\\d))?\\b)(/\\+?0*[1-9]\\d*\\b)?)+[\\s\\pZ]+(,|([*?]\\B(-\\w*)?|\\+?0*(1?\\d|2[0-3])(-\\+?0*(1?\\d|2[0-3]))?\\b)(/\\+?0*[1-9]\\d*\\b)?)+[\\s\\pZ]+(,|([*?]\\B(-\\w*)?|\\+?0*([1-9]|[12]\\d|3[01])(-\\+?0*([1-9]|[12]\\d|3[01]))?\\b)(/\\+?0*[1-9]\\d*\\b)?)+[\\s\\pZ]+(,|([*?]\\B(-\\w*)?|\\+?0*([1-9]|1[0-2]|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(-\\+?0*([1-9]|1[0-2]|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))?\\b)(/\\+?0*[1-9]\\d*\\b)?)+[\\s\\pZ]+(,|([*?]\\B(-\\w*)?|\\+?0*([0-6]|sun|mon|tue|wed|thu|fri|sat)(-\\+?0*([0-6]|sun|mon|tue|wed|thu|fri|sat))?\\b)(/\\+?0*[1-9]\\d*\\b)?)+[\\s\\pZ]*$')))"
            - message: >-
                syncWindows[].schedule is not valid; a range cannot wrap around, so split it,
                as in 22-23,0-6 or sat,sun
              messageExpression: "[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i, self.?forProvider.?syncWindows[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && self.?forProvider.?syncWindows[?i].?schedule.hasValue() && self.forProvider.syncWindows[i].schedule.matches(r'(?i)(^|[\\s,])([1-9]\\d-0?\\d|[1-6]-0|[2-6]-1|(mon|tue|wed|thu|fri|sat)-sun|(tue|wed|thu|fri|sat)-mon)\\b'), \"syncWindows[%d].schedule is \\\"%s\\\"; a range cannot wrap around, so split it, as in 22-23,0-6 or sat,sun\".format([i, self.?forProvider.?syncWindows[?i].?schedule.orValue('')]))[0]"
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() ||
                !([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, self.?forProvider.?syncWindows[?i].hasValue() && ('*' in
                self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in
                self.managementPolicies) && self.?forProvider.?syncWindows[?i].?schedule.hasValue() &&
                self.forProvider.syncWindows[i].schedule.matches(r'(?i)(^|[\s,])([1-9]\d-0?\d|[1-6]-0|[2-6]-1|(mon|tue|wed|thu|fri|sat)-sun|(tue|wed|thu|fri|sat)-mon)\b')))
            - message: >-
                syncWindows[].schedule is not valid; a range cannot wrap around, so split it,
                as in 22-23,0-6 or sat,sun
              messageExpression: "[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i, self.?forProvider.?syncWindows[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && self.?forProvider.?syncWindows[?i].?schedule.hasValue() && self.forProvider.syncWindows[i].schedule.matches(r'(?i)(^|[\\s,])([1-9]\\d-0?\\d|[1-6]-0|[2-6]-1|(mon|tue|wed|thu|fri|sat)-sun|(tue|wed|thu|fri|sat)-mon)\\b'), \"syncWindows[%d].schedule is \\\"%s\\\"; a range cannot wrap around, so split it, as in 22-23,0-6 or sat,sun\".format([i, self.?forProvider.?syncWindows[?i].?schedule.orValue('')]))[0]"
              rule: "!([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, self.?forProvider.?syncWindows[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && self.?forProvider.?syncWindows[?i].?schedule.hasValue() && self.forProvider.syncWindows[i].schedule.matches(r'(?i)(^|[\\s,])([1-9]\\d-0?\\d|[1-6]-0|[2-6]-1|(mon|tue|wed|thu|fri|sat)-sun|(tue|wed|thu|fri|sat)-mon)\\b'))) || [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, oldSelf.?forProvider.?syncWindows[?i].hasValue() && ('*' in oldSelf.managementPolicies || 'Create' in oldSelf.managementPolicies || 'Update' in oldSelf.managementPolicies) && oldSelf.?forProvider.?syncWindows[?i].?schedule.hasValue() && oldSelf.forProvider.syncWindows[i].schedule.matches(r'(?i)(^|[\\s,])([1-9]\\d-0?\\d|[1-6]-0|[2-6]-1|(mon|tue|wed|thu|fri|sat)-sun|(tue|wed|thu|fri|sat)-mon)\\b'))"
            - message: syncWindows[].duration is not valid; write it in h, m or s, as in 48h or 1h30m
              messageExpression: "[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i, self.?forProvider.?syncWindows[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !(self.?forProvider.?syncWindows[?i].?duration.hasValue() && self.forProvider.syncWindows[i].duration.matches(r'^[-+]?(0|((\\d+\\.?\\d*|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$')), \"syncWindows[%d].duration is \\\"%s\\\"; write it in h, m or s, as in 48h or 1h30m\".format([i, self.?forProvider.?syncWindows[?i].?duration.orValue('')]))[0]"
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() ||
                !([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, self.?forProvider.?syncWindows[?i].hasValue() && ('*' in
                self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in
                self.managementPolicies) && !(self.?forProvider.?syncWindows[?i].?duration.hasValue() &&
                self.forProvider.syncWindows[i].duration.matches(r'^[-+]?(0|((\d+\.?\d*|\.\d+)(ns|us|µs|μs|ms|s|m|h))+)$'))))
            - message: syncWindows[].duration is not valid; write it in h, m or s, as in 48h or 1h30m
              messageExpression: "[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i, self.?forProvider.?syncWindows[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !(self.?forProvider.?syncWindows[?i].?duration.hasValue() && self.forProvider.syncWindows[i].duration.matches(r'^[-+]?(0|((\\d+\\.?\\d*|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$')), \"syncWindows[%d].duration is \\\"%s\\\"; write it in h, m or s, as in 48h or 1h30m\".format([i, self.?forProvider.?syncWindows[?i].?duration.orValue('')]))[0]"
              rule: "!([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, self.?forProvider.?syncWindows[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !(self.?forProvider.?syncWindows[?i].?duration.hasValue() && self.forProvider.syncWindows[i].duration.matches(r'^[-+]?(0|((\\d+\\.?\\d*|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$')))) || [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, oldSelf.?forProvider.?syncWindows[?i].hasValue() && ('*' in oldSelf.managementPolicies || 'Create' in oldSelf.managementPolicies || 'Update' in oldSelf.managementPolicies) && !(oldSelf.?forProvider.?syncWindows[?i].?duration.hasValue() && oldSelf.forProvider.syncWindows[i].duration.matches(r'^[-+]?(0|((\\d+\\.?\\d*|\\.\\d+)(ns|us|µs|μs|ms|s|m|h))+)$')))"
            - message: "syncWindows[] applies to nothing; list its applications, namespaces or clusters, as in applications: [\"*\"]"
              messageExpression: "[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i, self.?forProvider.?syncWindows[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !(((size(self.?forProvider.?syncWindows[?i].?applications.orValue([])) > 0) || (size(self.?forProvider.?syncWindows[?i].?namespaces.orValue([])) > 0) || (size(self.?forProvider.?syncWindows[?i].?clusters.orValue([])) > 0))), \"syncWindows[%d] applies to nothing; list its applications, namespaces or clusters, as in applications: [\\\"*\\\"]\".format([i]))[0]"
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() ||
                !([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, self.?forProvider.?syncWindows[?i].hasValue() && ('*' in
                self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in
                self.managementPolicies) && !(((size(self.?forProvider.?syncWindows[?i].?applications.orValue([])) >
                0) || (size(self.?forProvider.?syncWindows[?i].?namespaces.orValue([])) > 0) ||
                (size(self.?forProvider.?syncWindows[?i].?clusters.orValue([])) > 0)))))
            - message: "syncWindows[] applies to nothing; list its applications, namespaces or clusters, as in applications: [\"*\"]"
              messageExpression: "[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].map(i, self.?forProvider.?syncWindows[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !(((size(self.?forProvider.?syncWindows[?i].?applications.orValue([])) > 0) || (size(self.?forProvider.?syncWindows[?i].?namespaces.orValue([])) > 0) || (size(self.?forProvider.?syncWindows[?i].?clusters.orValue([])) > 0))), \"syncWindows[%d] applies to nothing; list its applications, namespaces or clusters, as in applications: [\\\"*\\\"]\".format([i]))[0]"
              rule: "!([0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, self.?forProvider.?syncWindows[?i].hasValue() && ('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !(((size(self.?forProvider.?syncWindows[?i].?applications.orValue([])) > 0) || (size(self.?forProvider.?syncWindows[?i].?namespaces.orValue([])) > 0) || (size(self.?forProvider.?syncWindows[?i].?clusters.orValue([])) > 0))))) || [0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19].exists(i, oldSelf.?forProvider.?syncWindows[?i].hasValue() && ('*' in oldSelf.managementPolicies || 'Create' in oldSelf.managementPolicies || 'Update' in oldSelf.managementPolicies) && !(((size(oldSelf.?forProvider.?syncWindows[?i].?applications.orValue([])) > 0) || (size(oldSelf.?forProvider.?syncWindows[?i].?namespaces.orValue([])) > 0) || (size(oldSelf.?forProvider.?syncWindows[?i].?clusters.orValue([])) > 0))))"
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
