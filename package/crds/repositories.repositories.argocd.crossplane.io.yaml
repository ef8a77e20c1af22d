apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: repositories.repositories.argocd.crossplane.io
spec:
  group: repositories.argocd.crossplane.io
  names:
    categories:
    - crossplane
    - managed
    - argocd
    kind: Repository
    listKind: RepositoryList
    plural: repositories
    singular: repository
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
    - jsonPath: .status.atProvider.connectionState.status
      name: CONNECTION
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
    - jsonPath: .spec.forProvider.type
      name: TYPE
      priority: 1
      type: string
    - jsonPath: .status.atProvider.connectionState.message
      name: MESSAGE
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
          A repository that Argo CD may read. A field that the manifest has never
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
                    - namespace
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
                    - namespace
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
                    - namespace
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
                    - namespace
                    - key
                    type: object
                  inheritedCreds:
                    description: "Ignored: Argo CD works this out itself."
                    type: boolean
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
                    - namespace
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
                  proxy:
                    description: An HTTP or HTTPS proxy for reaching the repository.
                    type: string
                  readiness:
                    description: "What Ready means. Exists: it is there. Connected, the default: its connection has not failed, and its credentials have not expired."
                    enum:
                    - Exists
                    - Connected
                    type: string
                  repo:
                    description: The repository's URL.
                    maxLength: 2048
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
                    - namespace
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
                    - namespace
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
                    - namespace
                    - key
                    type: object
                  type:
                    description: "`git` (the default), `helm` or `oci`."
                    maxLength: 2048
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
            - message: repo is empty; set it to a URL
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !(!(self.?forProvider.?repo.hasValue() &&
                self.forProvider.repo.matches(r'\S')))
            - message: repo is empty; set it to a URL
              rule: "!(!(self.?forProvider.?repo.hasValue() && self.forProvider.repo.matches(r'\\S'))) || !(oldSelf.?forProvider.?repo.hasValue() && oldSelf.forProvider.repo.matches(r'\\S'))"
            - message: repo has a % that two hex digits do not follow; write a percent sign as %25
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !(self.?forProvider.?repo.hasValue() &&
                self.forProvider.repo.matches(r'%([^[:xdigit:]]|.[^[:xdigit:]]|.?$)'))
            - message: repo has a % that two hex digits do not follow; write a percent sign as %25
              rule: "!(self.?forProvider.?repo.hasValue() && self.forProvider.repo.matches(r'%([^[:xdigit:]]|.[^[:xdigit:]]|.?$)')) || oldSelf.?forProvider.?repo.hasValue() && oldSelf.forProvider.repo.matches(r'%([^[:xdigit:]]|.[^[:xdigit:]]|.?$)')"
            - message: >-
                repo has a path where ssh:// takes a port; write ssh://git@host/path or
                git@host:path
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !(('*' in self.managementPolicies || 'Create' in
                self.managementPolicies || 'Update' in self.managementPolicies) &&
                self.?forProvider.?repo.hasValue() &&
                self.forProvider.repo.matches(r'^ssh://[^/\[]*:\d*[^\d/@][^/@]*(/|$)'))
            - message: >-
                repo has a path where ssh:// takes a port; write ssh://git@host/path or
                git@host:path
              rule: "!(('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && self.?forProvider.?repo.hasValue() && self.forProvider.repo.matches(r'^ssh://[^/\\[]*:\\d*[^\\d/@][^/@]*(/|$)')) || ('*' in oldSelf.managementPolicies || 'Create' in oldSelf.managementPolicies || 'Update' in oldSelf.managementPolicies) && oldSelf.?forProvider.?repo.hasValue() && oldSelf.forProvider.repo.matches(r'^ssh://[^/\\[]*:\\d*[^\\d/@][^/@]*(/|$)')"
            - message: type is not valid; write git, helm or oci
              messageExpression: "\"type is \\\"%s\\\"; write git, helm or oci\".format([self.?forProvider.?type.orValue('')])"
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !(('*' in self.managementPolicies || 'Create' in
                self.managementPolicies || 'Update' in self.managementPolicies) &&
                !(((self.?forProvider.?project.orValue('') != '') || self.?forProvider.?projectRef.hasValue() ||
                self.?forProvider.?projectSelector.hasValue())) &&
                !((self.?forProvider.?type.orValue('') in ["", "git", "helm", "oci"])))
            - message: type is not valid; write git, helm or oci
              messageExpression: "\"type is \\\"%s\\\"; write git, helm or oci\".format([self.?forProvider.?type.orValue('')])"
              rule: "!(('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !(((self.?forProvider.?project.orValue('') != '') || self.?forProvider.?projectRef.hasValue() || self.?forProvider.?projectSelector.hasValue())) && !((self.?forProvider.?type.orValue('') in [\"\", \"git\", \"helm\", \"oci\"]))) || ('*' in oldSelf.managementPolicies || 'Create' in oldSelf.managementPolicies || 'Update' in oldSelf.managementPolicies) && !(((oldSelf.?forProvider.?project.orValue('') != '') || oldSelf.?forProvider.?projectRef.hasValue() || oldSelf.?forProvider.?projectSelector.hasValue())) && !((oldSelf.?forProvider.?type.orValue('') in [\"\", \"git\", \"helm\", \"oci\"]))"
            - message: >-
                repo has a scheme, which Argo CD refuses with enableOCI; write it as
                registry.example.com/charts
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !(('*' in self.managementPolicies || 'Create' in
                self.managementPolicies || 'Update' in self.managementPolicies) &&
                !(((self.?forProvider.?project.orValue('') != '') || self.?forProvider.?projectRef.hasValue() ||
                self.?forProvider.?projectSelector.hasValue())) && (self.?forProvider.?type.orValue('')
                in ["helm"]) && self.?forProvider.?enableOCI.orValue(false) &&
                self.?forProvider.?repo.hasValue() && self.forProvider.repo.matches(r'^\w+://[^/]'))
            - message: >-
                repo has a scheme, which Argo CD refuses with enableOCI; write it as
                registry.example.com/charts
              rule: "!(('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies) && !(((self.?forProvider.?project.orValue('') != '') || self.?forProvider.?projectRef.hasValue() || self.?forProvider.?projectSelector.hasValue())) && (self.?forProvider.?type.orValue('') in [\"helm\"]) && self.?forProvider.?enableOCI.orValue(false) && self.?forProvider.?repo.hasValue() && self.forProvider.repo.matches(r'^\\w+://[^/]')) || ('*' in oldSelf.managementPolicies || 'Create' in oldSelf.managementPolicies || 'Update' in oldSelf.managementPolicies) && !(((oldSelf.?forProvider.?project.orValue('') != '') || oldSelf.?forProvider.?projectRef.hasValue() || oldSelf.?forProvider.?projectSelector.hasValue())) && (oldSelf.?forProvider.?type.orValue('') in [\"helm\"]) && oldSelf.?forProvider.?enableOCI.orValue(false) && oldSelf.?forProvider.?repo.hasValue() && oldSelf.forProvider.repo.matches(r'^\\w+://[^/]')"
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
                  expiresAt:
                    description: >-
                      When the first of the certificates and JWTs that Argo CD was sent expires, in
                      RFC 3339.
                    type: string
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
