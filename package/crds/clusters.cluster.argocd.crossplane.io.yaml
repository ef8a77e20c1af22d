apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusters.cluster.argocd.crossplane.io
spec:
  group: cluster.argocd.crossplane.io
  names:
    categories:
    - crossplane
    - managed
    - argocd
    kind: Cluster
    listKind: ClusterList
    plural: clusters
    singular: cluster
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
    - jsonPath: .status.atProvider.connectionState.connectionState.status
      name: CONNECTION
      priority: 0
      type: string
    - jsonPath: .spec.forProvider.server
      name: SERVER
      priority: 0
      type: string
    - jsonPath: .spec.forProvider.project
      name: PROJECT
      priority: 0
      type: string
    - jsonPath: .status.atProvider.connectionState.serverVersion
      name: VERSION
      priority: 1
      type: string
    - jsonPath: .metadata.annotations.crossplane\.io/external-name
      name: EXTERNAL-NAME
      priority: 1
      type: string
    - jsonPath: .status.atProvider.expiresAt
      name: EXPIRES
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
          A cluster that Argo CD may deploy to. A field that the manifest has never
          declared is left as it is.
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
                    description: Annotations for the cluster's Secret.
                    type: object
                  clusterResources:
                    description: Manage cluster-scoped resources even though `namespaces` is set.
                    type: boolean
                  config:
                    description: How Argo CD connects to a cluster.
                    properties:
                      awsAuthConfig:
                        description: Authenticate to EKS with AWS IAM.
                        properties:
                          clusterName:
                            description: The cluster's name in EKS.
                            type: string
                          profile:
                            description: The AWS profile to take credentials from.
                            type: string
                          roleARN:
                            description: A role to assume. Without one, Argo CD uses its own AWS identity.
                            type: string
                        type: object
                      bearerTokenSecretRef:
                        description: The bearer token.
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
                        - namespace
                        - key
                        type: object
                      disableCompression:
                        description: Do not ask the API server to compress its replies.
                        type: boolean
                      execProviderConfig:
                        description: Get credentials from a command that Argo CD runs.
                        properties:
                          apiVersion:
                            description: The version of ExecCredential that the program speaks.
                            type: string
                          args:
                            description: The program's arguments.
                            items:
                              type: string
                            type: array
                          command:
                            description: The program to run, which must be installed in Argo CD's pods.
                            type: string
                          config:
                            description: Free-form settings that the program receives with the cluster's description.
                            x-kubernetes-preserve-unknown-fields: true
                          env:
                            additionalProperties:
                              type: string
                            description: Extra environment variables for the program.
                            type: object
                          installHint:
                            description: What to tell the user if the program is missing.
                            type: string
                          provideClusterInfo:
                            description: Describe the cluster to the program in `KUBERNETES_EXEC_INFO`.
                            type: boolean
                        type: object
                      kubeconfigOverrides:
                        description: >-
                          What to use in place of the kubeconfig's own values, as for a private endpoint
                          or a virtual cluster.
                        properties:
                          server:
                            description: The URL of the cluster's API server.
                            type: string
                          tlsServerName:
                            description: >-
                              The name that the API server's certificate must have, if that is not the host
                              of its URL.
                            type: string
                        type: object
                      kubeconfigSecretRef:
                        description: >-
                          A kubeconfig. Its current context gives the server and the TLS settings, over
                          those here, and the login, unless there is one here.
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
                        - namespace
                        - key
                        type: object
                      passwordSecretRef:
                        description: The password for basic authentication.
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
                        - namespace
                        - key
                        type: object
                      proxyUrl:
                        description: A proxy for all requests to the cluster.
                        type: string
                      serviceAccount:
                        description: >-
                          Has the provider make a ServiceAccount on the cluster, and give Argo CD only
                          its token, which the provider renews. The kubeconfig's login, or the one here, is
                          used to make the account, and Argo CD never gets it.
                        properties:
                          name:
                            description: >-
                              Its name. By default, argocd-manager. An account that the provider did not make
                              is never taken over.
                            type: string
                          namespace:
                            description: Its namespace, which must exist. By default, kube-system.
                            type: string
                          renewAfter:
                            description: >-
                              Renews a token that has reached this age. In any case, it is renewed after a
                              third of its life.
                            pattern: ^0*[1-9][0-9]*(s|m|h|d)$
                            type: string
                          rules:
                            description: >-
                              What Argo CD may do, in the Cluster's namespaces if it lists any, or else
                              everywhere. By default, anything.
                            items:
                              description: A rule of a Kubernetes Role.
                              properties:
                                apiGroups:
                                  description: The API groups. The core group is the empty string.
                                  items:
                                    type: string
                                  type: array
                                nonResourceURLs:
                                  description: Paths such as /version. A rule that has them is left out of a namespace's Role.
                                  items:
                                    type: string
                                  type: array
                                resourceNames:
                                  description: Limits the rule to objects with these names.
                                  items:
                                    type: string
                                  type: array
                                resources:
                                  description: The resources, by their plural names.
                                  items:
                                    type: string
                                  type: array
                                verbs:
                                  description: The verbs, such as get, list and watch.
                                  items:
                                    type: string
                                  minItems: 1
                                  type: array
                              required:
                              - verbs
                              type: object
                            type: array
                          tokenLifetime:
                            description: "How long each token is valid: a whole number with s, m, h or d, of at least 10m. By default, 7d. The cluster may grant less."
                            pattern: ^[0-9]+(s|m|h|d)$
                            type: string
                        type: object
                      tlsClientConfig:
                        description: How TLS to the cluster is set up.
                        properties:
                          caData:
                            description: "The certificate authorities to trust: PEM, in base64."
                            format: byte
                            type: string
                          caDataSecretRef:
                            description: The certificate authorities to trust, in PEM. It beats caData.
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
                            - namespace
                            - key
                            type: object
                          certDataSecretRef:
                            description: The client certificate, in PEM.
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
                            - namespace
                            - key
                            type: object
                          insecure:
                            description: Do not verify the server's certificate.
                            type: boolean
                          keyDataSecretRef:
                            description: The key of the client certificate, in PEM.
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
                            - namespace
                            - key
                            type: object
                          serverName:
                            description: >-
                              The name to send by SNI and to expect in the certificate. Defaults to the URL's
                              host.
                            type: string
                        type: object
                      username:
                        description: The user for basic authentication.
                        type: string
                    type: object
                  drain:
                    description: >-
                      Whether deleting the Cluster first has ApplicationSets delete their
                      Applications on it, with the workloads.
                    type: boolean
                  dropCredentials:
                    description: >-
                      Says that there are to be no credentials. An adopted object's may then be
                      erased, and a template may lack any.
                    type: boolean
                  labels:
                    additionalProperties:
                      type: string
                    description: Labels for the cluster's Secret, which cluster generators can select.
                    type: object
                  name:
                    description: The name by which destinations can refer to the cluster. Defaults to the URL.
                    type: string
                  namespaces:
                    description: Manage only these namespaces. Empty means the whole cluster.
                    items:
                      type: string
                    type: array
                  project:
                    description: The project that the cluster is scoped to. Empty makes it global.
                    type: string
                  projectRef:
                    description: Names the Project resource to take project from.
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
                    description: "What Ready means. Exists: it is there. Connected, the default: its credentials have not expired, and Argo CD has not failed to connect. Reachable: it also answers the provider, which asks at each poll."
                    enum:
                    - Exists
                    - Connected
                    - Reachable
                    type: string
                  server:
                    description: The URL of the API server.
                    type: string
                  shard:
                    description: The controller shard that handles the cluster. Unset lets Argo CD choose.
                    format: int64
                    type: integer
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
            - message: >-
                config.kubeconfigOverrides needs config.kubeconfigSecretRef; without one, set
                server and config.tlsClientConfig.serverName
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() ||
                !(self.?forProvider.?config.?kubeconfigOverrides.hasValue() && !(self.?forProvider.?config.?kubeconfigSecretRef.hasValue()))
            - message: >-
                config.kubeconfigOverrides needs config.kubeconfigSecretRef; without one, set
                server and config.tlsClientConfig.serverName
              rule: "!(self.?forProvider.?config.?kubeconfigOverrides.hasValue() && !(self.?forProvider.?config.?kubeconfigSecretRef.hasValue())) || oldSelf.?forProvider.?config.?kubeconfigOverrides.hasValue() && !(oldSelf.?forProvider.?config.?kubeconfigSecretRef.hasValue())"
            - message: >-
                config.serviceAccount is set beside awsAuthConfig or execProviderConfig, which
                only Argo CD can run; remove one of the two
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !(self.?forProvider.?config.?serviceAccount.hasValue() &&
                (self.?forProvider.?config.?awsAuthConfig.hasValue() ||
                self.?forProvider.?config.?execProviderConfig.hasValue()))
            - message: >-
                config.serviceAccount is set beside awsAuthConfig or execProviderConfig, which
                only Argo CD can run; remove one of the two
              rule: "!(self.?forProvider.?config.?serviceAccount.hasValue() && (self.?forProvider.?config.?awsAuthConfig.hasValue() || self.?forProvider.?config.?execProviderConfig.hasValue())) || oldSelf.?forProvider.?config.?serviceAccount.hasValue() && (oldSelf.?forProvider.?config.?awsAuthConfig.hasValue() || oldSelf.?forProvider.?config.?execProviderConfig.hasValue())"
            - message: >-
                config.serviceAccount needs a login to make the account with; set
                config.kubeconfigSecretRef or config.bearerTokenSecretRef
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !(self.?forProvider.?config.?serviceAccount.hasValue() &&
                !(self.?forProvider.?config.?kubeconfigSecretRef.hasValue()) &&
                !((self.?forProvider.?config.?awsAuthConfig.hasValue() ||
                self.?forProvider.?config.?execProviderConfig.hasValue() || self.?forProvider.?config.?bearerTokenSecretRef.hasValue()
                || self.?forProvider.?config.?passwordSecretRef.hasValue() ||
                self.?forProvider.?config.?tlsClientConfig.?keyDataSecretRef.hasValue())))
            - message: >-
                config.serviceAccount needs a login to make the account with; set
                config.kubeconfigSecretRef or config.bearerTokenSecretRef
              rule: "!(self.?forProvider.?config.?serviceAccount.hasValue() && !(self.?forProvider.?config.?kubeconfigSecretRef.hasValue()) && !((self.?forProvider.?config.?awsAuthConfig.hasValue() || self.?forProvider.?config.?execProviderConfig.hasValue() || self.?forProvider.?config.?bearerTokenSecretRef.hasValue() || self.?forProvider.?config.?passwordSecretRef.hasValue() || self.?forProvider.?config.?tlsClientConfig.?keyDataSecretRef.hasValue()))) || oldSelf.?forProvider.?config.?serviceAccount.hasValue() && !(oldSelf.?forProvider.?config.?kubeconfigSecretRef.hasValue()) && !((oldSelf.?forProvider.?config.?awsAuthConfig.hasValue() || oldSelf.?forProvider.?config.?execProviderConfig.hasValue() || oldSelf.?forProvider.?config.?bearerTokenSecretRef.hasValue() || oldSelf.?forProvider.?config.?passwordSecretRef.hasValue() || oldSelf.?forProvider.?config.?tlsClientConfig.?keyDataSecretRef.hasValue()))"
            - message: >-
                server is missing; set it or config.kubeconfigSecretRef. To find a registered
                cluster by its external name instead, set managementPolicies to [Observe, Update]
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !(('*' in self.managementPolicies || 'Create' in
                self.managementPolicies) && (self.?forProvider.?config.?awsAuthConfig.hasValue() ||
                self.?forProvider.?config.?execProviderConfig.hasValue() ||
                self.?forProvider.?config.?bearerTokenSecretRef.hasValue() ||
                self.?forProvider.?config.?passwordSecretRef.hasValue() ||
                self.?forProvider.?config.?tlsClientConfig.?keyDataSecretRef.hasValue()) && !((self.?forProvider.?server.orValue('') != '')) &&
                !(self.?forProvider.?config.?kubeconfigSecretRef.hasValue()))
            - message: >-
                server is missing; set it or config.kubeconfigSecretRef. To find a registered
                cluster by its external name instead, set managementPolicies to [Observe, Update]
              rule: "!(('*' in self.managementPolicies || 'Create' in self.managementPolicies) && (self.?forProvider.?config.?awsAuthConfig.hasValue() || self.?forProvider.?config.?execProviderConfig.hasValue() || self.?forProvider.?config.?bearerTokenSecretRef.hasValue() || self.?forProvider.?config.?passwordSecretRef.hasValue() || self.?forProvider.?config.?tlsClientConfig.?keyDataSecretRef.hasValue()) && !((self.?forProvider.?server.orValue('') != '')) && !(self.?forProvider.?config.?kubeconfigSecretRef.hasValue())) || ('*' in oldSelf.managementPolicies || 'Create' in oldSelf.managementPolicies) && (oldSelf.?forProvider.?config.?awsAuthConfig.hasValue() || oldSelf.?forProvider.?config.?execProviderConfig.hasValue() || oldSelf.?forProvider.?config.?bearerTokenSecretRef.hasValue() || oldSelf.?forProvider.?config.?passwordSecretRef.hasValue() || oldSelf.?forProvider.?config.?tlsClientConfig.?keyDataSecretRef.hasValue()) && !((oldSelf.?forProvider.?server.orValue('') != '')) && !(oldSelf.?forProvider.?config.?kubeconfigSecretRef.hasValue())"
            - message: "config.tlsClientConfig has both insecure: true and a certificate authority, which Kubernetes' client refuses; remove one"
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !(('*' in self.managementPolicies || 'Create' in
                self.managementPolicies || 'Update' in self.managementPolicies) &&
                (self.?forProvider.?server.orValue('') != '') && !(self.?forProvider.?server.hasValue() &&
                self.forProvider.server.contains("https://kubernetes.default.svc")) &&
                !(self.?forProvider.?config.?kubeconfigSecretRef.hasValue()) &&
                self.?forProvider.?config.?tlsClientConfig.?insecure.orValue(false) &&
                ((size(self.?forProvider.?config.?tlsClientConfig.?caData.orValue(b'')) > 0) ||
                self.?forProvider.?config.?tlsClientConfig.?caDataSecretRef.hasValue()))
            - message: "config.tlsClientConfig has both insecure: true and a certificate authority, which Kubernetes' client refuses; remove one"
              rule: "!(('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && (self.?forProvider.?server.orValue('') != '') && !(self.?forProvider.?server.hasValue() && self.forProvider.server.contains(\"https://kubernetes.default.svc\")) && !(self.?forProvider.?config.?kubeconfigSecretRef.hasValue()) && self.?forProvider.?config.?tlsClientConfig.?insecure.orValue(false) && ((size(self.?forProvider.?config.?tlsClientConfig.?caData.orValue(b'')) > 0) || self.?forProvider.?config.?tlsClientConfig.?caDataSecretRef.hasValue())) || ('*' in oldSelf.managementPolicies || 'Create' in oldSelf.managementPolicies || 'Update' in oldSelf.managementPolicies) && (oldSelf.?forProvider.?server.orValue('') != '') && !(oldSelf.?forProvider.?server.hasValue() && oldSelf.forProvider.server.contains(\"https://kubernetes.default.svc\")) && !(oldSelf.?forProvider.?config.?kubeconfigSecretRef.hasValue()) && oldSelf.?forProvider.?config.?tlsClientConfig.?insecure.orValue(false) && ((size(oldSelf.?forProvider.?config.?tlsClientConfig.?caData.orValue(b'')) > 0) || oldSelf.?forProvider.?config.?tlsClientConfig.?caDataSecretRef.hasValue())"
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
                  connectionState:
                    description: What Argo CD last observed of a cluster.
                    properties:
                      applicationsCount:
                        description: How many Applications deploy to the cluster.
                        format: int64
                        type: integer
                      cacheInfo:
                        description: The size and age of Argo CD's cache of the cluster.
                        properties:
                          apisCount:
                            description: How many resource types are watched.
                            format: int64
                            type: integer
                          lastCacheSyncTime:
                            description: When the cache was last rebuilt.
                            format: date-time
                            type: string
                          resourcesCount:
                            description: How many resources are cached.
                            format: int64
                            type: integer
                        type: object
                      connectionState:
                        description: Whether Argo CD could connect.
                        properties:
                          attemptedAt:
                            description: When the attempt was made.
                            format: date-time
                            type: string
                          message:
                            description: Details, such as the cause of a failure.
                            type: string
                          status:
                            description: Successful, Failed or Unknown.
                            type: string
                        type: object
                      serverVersion:
                        description: The cluster's Kubernetes version.
                        type: string
                    type: object
                  expiresAt:
                    description: >-
                      When the first of the certificates and JWTs that Argo CD was sent expires, in
                      RFC 3339.
                    type: string
                  kubeconfig:
                    description: Where the value in use came from.
                    properties:
                      secret:
                        description: The Secret that it was read from.
                        properties:
                          resourceVersion:
                            description: Its version.
                            type: string
                        type: object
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
