apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: gpgkeys.gpgkeys.m.argocd.crossplane.io
spec:
  group: gpgkeys.m.argocd.crossplane.io
  names:
    categories:
    - crossplane
    - managed
    - argocd
    kind: GPGKey
    listKind: GPGKeyList
    plural: gpgkeys
    singular: gpgkey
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
    - jsonPath: .status.atProvider.keyID
      name: KEY-ID
      priority: 0
      type: string
    - jsonPath: .status.atProvider.owner
      name: OWNER
      priority: 0
      type: string
    - jsonPath: .status.atProvider.subType
      name: ALGORITHM
      priority: 1
      type: string
    - jsonPath: .status.atProvider.trust
      name: TRUST
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      priority: 0
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A public key that Argo CD verifies the signatures of commits with.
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
                  keyData:
                    description: One public key, as gpg --armor --export prints it.
                    type: string
                required:
                - keyData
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
            - message: keyData holds no public key; give what gpg --armor --export prints
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !(!(self.?forProvider.?keyData.hasValue() &&
                self.forProvider.keyData.contains("-----BEGIN PGP PUBLIC KEY BLOCK-----")))
            - message: keyData holds no public key; give what gpg --armor --export prints
              rule: "!(!(self.?forProvider.?keyData.hasValue() && self.forProvider.keyData.contains(\"-----BEGIN PGP PUBLIC KEY BLOCK-----\"))) || !(oldSelf.?forProvider.?keyData.hasValue() && oldSelf.forProvider.keyData.contains(\"-----BEGIN PGP PUBLIC KEY BLOCK-----\"))"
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
                  fingerprint:
                    description: The key's fingerprint, as 40 hexadecimal digits.
                    type: string
                  keyID:
                    description: The last 16 digits of the fingerprint, by which a Project names the key.
                    type: string
                  owner:
                    description: The name and address that the key carries.
                    type: string
                  subType:
                    description: The key's algorithm and size, such as `rsa4096`.
                    type: string
                  trust:
                    description: How far GnuPG trusts the key, or that it has expired or was revoked.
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
