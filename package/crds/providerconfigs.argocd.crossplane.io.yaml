apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: providerconfigs.argocd.crossplane.io
spec:
  group: argocd.crossplane.io
  names:
    categories:
    - crossplane
    - provider
    - argocd
    kind: ProviderConfig
    listKind: ProviderConfigList
    plural: providerconfigs
    singular: providerconfig
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: READY
      priority: 0
      type: string
    - jsonPath: .spec.serverAddr
      name: SERVER
      priority: 0
      type: string
    - jsonPath: .status.serverVersion
      name: VERSION
      priority: 0
      type: string
    - jsonPath: .status.account
      name: ACCOUNT
      priority: 0
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      priority: 0
      type: date
    - jsonPath: .spec.credentials.secretRef.name
      name: SECRET-NAME
      priority: 1
      type: string
    - jsonPath: .status.transport
      name: TRANSPORT
      priority: 1
      type: string
    - jsonPath: .status.tokenExpiresAt
      name: TOKEN-EXPIRES
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: How to reach an Argo CD, and as whom.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: >-
              The address, the transport, the credentials, and the rules for the resources
              that use them.
            properties:
              adoption:
                description: "`Never` keeps every resource that uses this config from taking over an object that it did not create, whatever its own `adoption` says. What a resource already owns stays its own. Without the field, each resource decides."
                enum:
                - Never
                type: string
              caSecretRef:
                description: The certificate authorities to trust instead of the system's, in PEM.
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
              clientCertSecretRef:
                description: A client certificate for a proxy in front of Argo CD, in PEM.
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
              clientKeySecretRef:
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
              credentials:
                description: Who the provider is to Argo CD.
                properties:
                  audiences:
                    description: The scopes to ask for, for the source AzureWorkloadIdentity.
                    items:
                      type: string
                    type: array
                  azureWorkloadIdentityOptions:
                    description: Settings for the source AzureWorkloadIdentity.
                    properties:
                      clientID:
                        description: The identity's client ID. By default, AZURE_CLIENT_ID.
                        type: string
                      tenantID:
                        description: The identity's tenant ID. By default, AZURE_TENANT_ID.
                        type: string
                      tokenFilePath:
                        description: The file with the federated token. By default, AZURE_FEDERATED_TOKEN_FILE.
                        type: string
                    type: object
                  env:
                    description: The value, for the source Environment.
                    properties:
                      name:
                        description: The name of an environment variable of the provider.
                        type: string
                    required:
                    - name
                    type: object
                  fs:
                    description: The value, for the source Filesystem.
                    properties:
                      path:
                        description: The path of a file in the provider's pod.
                        type: string
                    required:
                    - path
                    type: object
                  secretRef:
                    description: The value, for the source Secret.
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
                  source:
                    description: >-
                      Where the token comes from. A namespaced ProviderConfig may use only Secret and
                      None.
                    enum:
                    - None
                    - Secret
                    - Environment
                    - Filesystem
                    - AzureWorkloadIdentity
                    type: string
                  username:
                    description: >-
                      Logs in as this local account. The value from the source is then its password,
                      not a token.
                    type: string
                required:
                - source
                type: object
              grpcWeb:
                description: >-
                  Uses gRPC-Web over HTTP/1.1 from the start. Otherwise it is chosen when native
                  gRPC cannot pass.
                type: boolean
              grpcWebRootPath:
                description: The path that Argo CD is served under. It implies grpcWeb.
                type: string
              headersSecretRef:
                description: "Headers to add to every call, one `Name: value` a line."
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
                description: Accepts any certificate from the server.
                type: boolean
              plainText:
                description: Connects without TLS.
                type: boolean
              sameServerAs:
                description: >-
                  The `serverAddr` by which other configs know the same Argo CD, followed by
                  their `grpcWebRootPath` if they have one. Resources of these configs that name one
                  object then have one owner, and do not undo each other's writes. The provider does
                  not connect to this address.
                maxLength: 512
                type: string
                x-kubernetes-validations:
                - message: >-
                    write the other config's serverAddr, such as argocd.example.com:443, followed
                    by its grpcWebRootPath if it has one
                  rule: >-
                    self.matches('^(?i)(https?://)?([a-z0-9._-]+|[[][0-9a-f:.]+[]])(:[0-9]{1,5})?(/[^?#@ ]*)?$')
              serverAddr:
                description: >-
                  The host of Argo CD's API server, with a port unless that is 443. Set this or
                  serverAddrSecretRef.
                maxLength: 2048
                type: string
              serverAddrSecretRef:
                description: "The address in a Secret, in place of serverAddr. It is not kept secret: messages and annotations show it."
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
            required:
            - credentials
            type: object
            x-kubernetes-validations:
            - message: serverAddr is missing; set it, or serverAddrSecretRef
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !(!(self.?serverAddr.hasValue()) &&
                !(self.?serverAddrSecretRef.hasValue()))
            - message: serverAddr is missing; set it, or serverAddrSecretRef
              rule: "!(!(self.?serverAddr.hasValue()) && !(self.?serverAddrSecretRef.hasValue())) || !(oldSelf.?serverAddr.hasValue()) && !(oldSelf.?serverAddrSecretRef.hasValue())"
            - message: serverAddrSecretRef is set beside serverAddr; remove one of the two
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !(self.?serverAddr.hasValue() &&
                self.?serverAddrSecretRef.hasValue())
            - message: serverAddrSecretRef is set beside serverAddr; remove one of the two
              rule: "!(self.?serverAddr.hasValue() && self.?serverAddrSecretRef.hasValue()) || oldSelf.?serverAddr.hasValue() && oldSelf.?serverAddrSecretRef.hasValue()"
            - message: >-
                serverAddr starts with http://, but plainText is not true; set it, or use
                https://
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !(self.?serverAddr.hasValue() &&
                self.serverAddr.matches(r'(?i)^\s*http://') && !(self.?plainText.orValue(false)))
            - message: >-
                serverAddr starts with http://, but plainText is not true; set it, or use
                https://
              rule: "!(self.?serverAddr.hasValue() && self.serverAddr.matches(r'(?i)^\\s*http://') && !(self.?plainText.orValue(false))) || oldSelf.?serverAddr.hasValue() && oldSelf.serverAddr.matches(r'(?i)^\\s*http://') && !(oldSelf.?plainText.orValue(false))"
            - message: serverAddr starts with https://, but plainText is true; remove one of the two
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !(self.?serverAddr.hasValue() &&
                self.serverAddr.matches(r'(?i)^\s*https://') && self.?plainText.orValue(false))
            - message: serverAddr starts with https://, but plainText is true; remove one of the two
              rule: "!(self.?serverAddr.hasValue() && self.serverAddr.matches(r'(?i)^\\s*https://') && self.?plainText.orValue(false)) || oldSelf.?serverAddr.hasValue() && oldSelf.serverAddr.matches(r'(?i)^\\s*https://') && oldSelf.?plainText.orValue(false)"
            - message: serverAddr has a path; write host:port, and put the path in grpcWebRootPath
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !(self.?serverAddr.hasValue() &&
                self.serverAddr.matches(r'[^:/]/+[^/\s]'))
            - message: serverAddr has a path; write host:port, and put the path in grpcWebRootPath
              rule: "!(self.?serverAddr.hasValue() && self.serverAddr.matches(r'[^:/]/+[^/\\s]')) || oldSelf.?serverAddr.hasValue() && oldSelf.serverAddr.matches(r'[^:/]/+[^/\\s]')"
            - message: clientKeySecretRef is missing; set it beside clientCertSecretRef
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !(self.?clientCertSecretRef.hasValue() &&
                !(self.?clientKeySecretRef.hasValue()))
            - message: clientKeySecretRef is missing; set it beside clientCertSecretRef
              rule: "!(self.?clientCertSecretRef.hasValue() && !(self.?clientKeySecretRef.hasValue())) || oldSelf.?clientCertSecretRef.hasValue() && !(oldSelf.?clientKeySecretRef.hasValue())"
            - message: clientCertSecretRef is missing; set it beside clientKeySecretRef
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !(self.?clientKeySecretRef.hasValue() &&
                !(self.?clientCertSecretRef.hasValue()))
            - message: clientCertSecretRef is missing; set it beside clientKeySecretRef
              rule: "!(self.?clientKeySecretRef.hasValue() && !(self.?clientCertSecretRef.hasValue())) || oldSelf.?clientKeySecretRef.hasValue() && !(oldSelf.?clientCertSecretRef.hasValue())"
            - message: credentials.secretRef is missing; set it, since credentials.source is Secret
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !((self.?credentials.?source.orValue('') in ["Secret"])
                && !(self.?credentials.?secretRef.hasValue()))
            - message: credentials.secretRef is missing; set it, since credentials.source is Secret
              rule: "!((self.?credentials.?source.orValue('') in [\"Secret\"]) && !(self.?credentials.?secretRef.hasValue())) || (oldSelf.?credentials.?source.orValue('') in [\"Secret\"]) && !(oldSelf.?credentials.?secretRef.hasValue())"
            - message: credentials.env is missing; set it, since credentials.source is Environment
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !((self.?credentials.?source.orValue('') in
                ["Environment"]) && !(self.?credentials.?env.hasValue()))
            - message: credentials.env is missing; set it, since credentials.source is Environment
              rule: "!((self.?credentials.?source.orValue('') in [\"Environment\"]) && !(self.?credentials.?env.hasValue())) || (oldSelf.?credentials.?source.orValue('') in [\"Environment\"]) && !(oldSelf.?credentials.?env.hasValue())"
            - message: credentials.fs is missing; set it, since credentials.source is Filesystem
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !((self.?credentials.?source.orValue('') in
                ["Filesystem"]) && !(self.?credentials.?fs.hasValue()))
            - message: credentials.fs is missing; set it, since credentials.source is Filesystem
              rule: "!((self.?credentials.?source.orValue('') in [\"Filesystem\"]) && !(self.?credentials.?fs.hasValue())) || (oldSelf.?credentials.?source.orValue('') in [\"Filesystem\"]) && !(oldSelf.?credentials.?fs.hasValue())"
          status:
            description: The config's health, and its users.
            properties:
              account:
                description: The account that Argo CD takes the provider for.
                type: string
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
              serverVersion:
                description: The version of Argo CD.
                type: string
              tokenExpiresAt:
                description: >-
                  When the token expires, in RFC 3339. A token that never does, and a login by
                  password, have no such time.
                type: string
              transport:
                description: "What carries the calls: gRPC, or gRPC-Web."
                type: string
              users:
                description: How many resources name this config and may use it.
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
