apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: writerepositories.repositories.m.argocd.crossplane.io
spec:
  group: repositories.m.argocd.crossplane.io
  names:
    categories:
    - crossplane
    - managed
    - argocd
    kind: WriteRepository
    listKind: WriteRepositoryList
    plural: writerepositories
    singular: writerepository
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
    - jsonPath: .spec.forProvider.repo
      name: URL
      priority: 0
      type: string
    - jsonPath: .spec.forProvider.project
      name: PROJECT
      priority: 0
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      priority: 0
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          A repository that Argo CD's source hydrator may push to, with the credentials
          for that.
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
                  azureActiveDirectoryEndpoint:
                    description: Where the service principal signs in. Defaults to Azure's public cloud.
                    type: string
                  azureServicePrincipalClientId:
                    description: The client ID of the Azure service principal to authenticate as.
                    type: string
                  azureServicePrincipalClientSecretRef:
                    description: The client secret of the Azure service principal.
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
                  azureServicePrincipalTenantId:
                    description: The Azure service principal's tenant ID.
                    type: string
                  bearerTokenRef:
                    description: A bearer token for HTTP, as Bitbucket Data Center takes.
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
                  depth:
                    description: How many commits of history to clone. Zero means all.
                    format: int64
                    type: integer
                  dropCredentials:
                    description: >-
                      Says that there are to be no credentials. An adopted object's may then be
                      erased, and a template may lack any.
                    type: boolean
                  enableLfs:
                    description: Fetch files that are stored with Git LFS.
                    type: boolean
                  enableOCI:
                    description: Treat a Helm repository as an OCI registry.
                    type: boolean
                  forceHttpBasicAuth:
                    description: Always use HTTP basic authentication, without negotiating.
                    type: boolean
                  gcpServiceAccountKeyRef:
                    description: The JSON key of a Google Cloud service account.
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
                  githubAppEnterpriseBaseUrl:
                    description: >-
                      The API URL of the GitHub Enterprise server that has the App. Empty means
                      github.com.
                    type: string
                  githubAppID:
                    description: The ID of the GitHub App to authenticate as.
                    format: int64
                    type: integer
                  githubAppInstallationID:
                    description: The ID of the GitHub App's installation.
                    format: int64
                    type: integer
                  githubAppPrivateKeyRef:
                    description: The private key of the GitHub App, in PEM.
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
                  insecure:
                    description: Do not verify the server's TLS certificate or SSH host key.
                    type: boolean
                  insecureIgnoreHostKey:
                    description: Superseded by `insecure`.
                    type: boolean
                  insecureOCIForceHttp:
                    description: Reach an OCI registry over plain HTTP.
                    type: boolean
                  name:
                    description: A name for the repository. Helm repositories need one.
                    type: string
                  noProxy:
                    description: Hosts to reach without the proxy, separated by commas.
                    type: string
                  passwordRef:
                    description: The password or access token for HTTP.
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
                  project:
                    description: The project that the repository is scoped to. Empty makes it global.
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
                  proxy:
                    description: An HTTP or HTTPS proxy for reaching the repository.
                    type: string
                  repo:
                    description: The repository's URL.
                    type: string
                  sshPrivateKeyRef:
                    description: The private key for SSH, in PEM.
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
                  tlsClientCertDataRef:
                    description: The TLS client certificate, in PEM.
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
                  tlsClientCertKeyRef:
                    description: The key of the TLS client certificate, in PEM.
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
                  type:
                    description: "`git` (the default), `helm` or `oci`."
                    type: string
                  useAzureWorkloadIdentity:
                    description: Authenticate with Argo CD's own Azure workload identity.
                    type: boolean
                  username:
                    description: The user to log in as.
                    type: string
                  webhookManifestCacheWarmDisabled:
                    description: >-
                      On a webhook, do not carry cached manifests over to the new commit for
                      unaffected Applications.
                    type: boolean
                required:
                - repo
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
                  githubAppPrivateKey:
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
                  password:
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
                  sshPrivateKey:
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
                  tlsClientCertData:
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
                  tlsClientCertKey:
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
