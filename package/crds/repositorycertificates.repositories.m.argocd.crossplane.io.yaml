apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: repositorycertificates.repositories.m.argocd.crossplane.io
spec:
  group: repositories.m.argocd.crossplane.io
  names:
    categories:
    - crossplane
    - managed
    - argocd
    kind: RepositoryCertificate
    listKind: RepositoryCertificateList
    plural: repositorycertificates
    singular: repositorycertificate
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
    - jsonPath: .spec.forProvider.serverName
      name: SERVER
      priority: 0
      type: string
    - jsonPath: .spec.forProvider.certType
      name: TYPE
      priority: 0
      type: string
    - jsonPath: .status.atProvider.entries[0].certSubType
      name: ALGORITHM
      priority: 0
      type: string
    - jsonPath: .status.atProvider.entries[0].certInfo
      name: INFO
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
          The TLS certificates, or one SSH host key, that Argo CD trusts a repository's
          host by.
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
                      it, and Always takes it. Unset, it is taken.
                    enum:
                    - Never
                    - Always
                    type: string
                  certData:
                    description: >-
                      For https, certificates in PEM. For ssh, the host key, bare or as ssh-keyscan
                      prints it. Without any data, an entry that exists is left as it is.
                    type: string
                  certDataSecretRef:
                    description: The same from a Secret, in place of certData.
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
                  certSubType:
                    description: >-
                      For ssh, the key's algorithm, such as ssh-ed25519. A host may have a key of
                      each. Ignored for https.
                    maxLength: 2048
                    type: string
                  certType:
                    description: https for TLS certificates, or ssh for a host key.
                    enum:
                    - https
                    - ssh
                    type: string
                  serverName:
                    description: >-
                      The host's name as repositories' URLs spell it. For SSH on another port than
                      22, write [host]:port.
                    maxLength: 2048
                    type: string
                required:
                - serverName
                - certType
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
            - message: >-
                serverName is not a host's name; write it as git.example.com, with no scheme or
                path
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !((!(self.?forProvider.?serverName.hasValue() &&
                self.forProvider.serverName.matches(r'\S')) || self.?forProvider.?serverName.hasValue()
                && self.forProvider.serverName.matches(r'://|/\s*$')))
            - message: >-
                serverName is not a host's name; write it as git.example.com, with no scheme or
                path
              rule: "!((!(self.?forProvider.?serverName.hasValue() && self.forProvider.serverName.matches(r'\\S')) || self.?forProvider.?serverName.hasValue() && self.forProvider.serverName.matches(r'://|/\\s*$'))) || (!(oldSelf.?forProvider.?serverName.hasValue() && oldSelf.forProvider.serverName.matches(r'\\S')) || oldSelf.?forProvider.?serverName.hasValue() && oldSelf.forProvider.serverName.matches(r'://|/\\s*$'))"
            - message: certSubType is not valid; for ssh, name the key's algorithm, such as ssh-ed25519
              messageExpression: "\"certSubType is \\\"%s\\\"; for ssh, name the key's algorithm, such as ssh-ed25519\".format([self.?forProvider.?certSubType.orValue('')])"
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !((self.?forProvider.?certType.orValue('') in ["ssh"]) &&
                (self.?forProvider.?certSubType.orValue('') in ["", "*"]))
            - message: certSubType is not valid; for ssh, name the key's algorithm, such as ssh-ed25519
              messageExpression: "\"certSubType is \\\"%s\\\"; for ssh, name the key's algorithm, such as ssh-ed25519\".format([self.?forProvider.?certSubType.orValue('')])"
              rule: "!((self.?forProvider.?certType.orValue('') in [\"ssh\"]) && (self.?forProvider.?certSubType.orValue('') in [\"\", \"*\"])) || (oldSelf.?forProvider.?certType.orValue('') in [\"ssh\"]) && (oldSelf.?forProvider.?certSubType.orValue('') in [\"\", \"*\"])"
            - message: certData is set beside certDataSecretRef; remove one of the two
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !(self.?forProvider.?certData.hasValue() &&
                self.?forProvider.?certDataSecretRef.hasValue())
            - message: certData is set beside certDataSecretRef; remove one of the two
              rule: "!(self.?forProvider.?certData.hasValue() && self.?forProvider.?certDataSecretRef.hasValue()) || oldSelf.?forProvider.?certData.hasValue() && oldSelf.?forProvider.?certDataSecretRef.hasValue()"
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
                  entries:
                    description: The host key, or each certificate.
                    items:
                      description: "What Argo CD recognises a repository's host by: TLS certificates, or an SSH host key."
                      properties:
                        certInfo:
                          description: A certificate's subject, or a host key's SHA-256 fingerprint.
                          type: string
                        certSubType:
                          description: The algorithm of the key, such as `ssh-ed25519` or `ecdsa`.
                          type: string
                      type: object
                    type: array
                  expiresAt:
                    description: >-
                      When the first of the certificates and JWTs that Argo CD was sent expires, in
                      RFC 3339.
                    type: string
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
