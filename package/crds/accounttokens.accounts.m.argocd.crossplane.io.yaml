apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: accounttokens.accounts.m.argocd.crossplane.io
spec:
  group: accounts.m.argocd.crossplane.io
  names:
    categories:
    - crossplane
    - managed
    - argocd
    kind: AccountToken
    listKind: AccountTokenList
    plural: accounttokens
    singular: accounttoken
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
    - jsonPath: .spec.forProvider.account
      name: ACCOUNT
      priority: 0
      type: string
    - jsonPath: .status.atProvider.expiry
      name: EXPIRY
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
          A token for a local account. Its JWT is published under the key token of the
          connection Secret.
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
                  account:
                    description: The local account that the token acts as. It needs the capability apiKey.
                    type: string
                  adoption:
                    description: >-
                      Whether to take over an object that this resource did not create. Never refuses
                      it, and Always takes it. Unset, it is taken.
                    enum:
                    - Never
                    - Always
                    type: string
                  expiresIn:
                    description: "How long each JWT is valid: a whole number with s, m, h or d, such as 30d. Unset or 0 never expires."
                    pattern: ^(0|[0-9]+(s|m|h|d))$
                    type: string
                  id:
                    description: >-
                      The token's id, by default this resource's UID. Changing it revokes every JWT
                      issued under the old one.
                    type: string
                  renewAfter:
                    description: Renews a JWT that has reached this age. Ignored without an expiry.
                    maxLength: 2048
                    pattern: ^([0-9]+)(s|m|h|d)$
                    type: string
                  renewBefore:
                    description: Renews a JWT that has this little time left. Ignored without an expiry.
                    maxLength: 2048
                    pattern: ^([0-9]+)(s|m|h|d)$
                    type: string
                required:
                - account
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
            - message: account is empty; set it to the name of a local account of Argo CD
              optionalOldSelf: true
              rule: oldSelf.hasValue() || !(!((self.?forProvider.?account.orValue('') != '')))
            - message: account is empty; set it to the name of a local account of Argo CD
              rule: "!(!((self.?forProvider.?account.orValue('') != ''))) || !((oldSelf.?forProvider.?account.orValue('') != ''))"
            - message: >-
                renewBefore is not valid; make it shorter than expiresIn, or every new JWT is
                due at once
              messageExpression: "\"renewBefore is \\\"%s\\\"; make it shorter than expiresIn, or every new JWT is due at once\".format([self.?forProvider.?renewBefore.orValue('')])"
              optionalOldSelf: true
              rule: "oldSelf.hasValue() || !(size(self.?forProvider.?expiresIn.orValue('')) <= 11 && self.?forProvider.?expiresIn.hasValue() && self.forProvider.expiresIn.matches(r'^0*[1-9]') && self.?forProvider.?renewBefore.hasValue() && self.forProvider.renewBefore.matches(r'^0*[1-9]\\d{0,9}[smhd]$') && int(self.forProvider.renewBefore.substring(0, size(self.forProvider.renewBefore) - 1)) * {'s': 1, 'm': 60, 'h': 3600, 'd': 86400}[self.forProvider.renewBefore.charAt(size(self.forProvider.renewBefore) - 1)] >= int(self.forProvider.expiresIn.substring(0, size(self.forProvider.expiresIn) - 1)) * {'s': 1, 'm': 60, 'h': 3600, 'd': 86400}[self.forProvider.expiresIn.charAt(size(self.forProvider.expiresIn) - 1)])"
            - message: >-
                renewBefore is not valid; make it shorter than expiresIn, or every new JWT is
                due at once
              messageExpression: "\"renewBefore is \\\"%s\\\"; make it shorter than expiresIn, or every new JWT is due at once\".format([self.?forProvider.?renewBefore.orValue('')])"
              rule: "!(size(self.?forProvider.?expiresIn.orValue('')) <= 11 && self.?forProvider.?expiresIn.hasValue() && self.forProvider.expiresIn.matches(r'^0*[1-9]') && self.?forProvider.?renewBefore.hasValue() && self.forProvider.renewBefore.matches(r'^0*[1-9]\\d{0,9}[smhd]$') && int(self.forProvider.renewBefore.substring(0, size(self.forProvider.renewBefore) - 1)) * {'s': 1, 'm': 60, 'h': 3600, 'd': 86400}[self.forProvider.renewBefore.charAt(size(self.forProvider.renewBefore) - 1)] >= int(self.forProvider.expiresIn.substring(0, size(self.forProvider.expiresIn) - 1)) * {'s': 1, 'm': 60, 'h': 3600, 'd': 86400}[self.forProvider.expiresIn.charAt(size(self.forProvider.expiresIn) - 1)]) || size(oldSelf.?forProvider.?expiresIn.orValue('')) <= 11 && oldSelf.?forProvider.?expiresIn.hasValue() && oldSelf.forProvider.expiresIn.matches(r'^0*[1-9]') && oldSelf.?forProvider.?renewBefore.hasValue() && oldSelf.forProvider.renewBefore.matches(r'^0*[1-9]\\d{0,9}[smhd]$') && int(oldSelf.forProvider.renewBefore.substring(0, size(oldSelf.forProvider.renewBefore) - 1)) * {'s': 1, 'm': 60, 'h': 3600, 'd': 86400}[oldSelf.forProvider.renewBefore.charAt(size(oldSelf.forProvider.renewBefore) - 1)] >= int(oldSelf.forProvider.expiresIn.substring(0, size(oldSelf.forProvider.expiresIn) - 1)) * {'s': 1, 'm': 60, 'h': 3600, 'd': 86400}[oldSelf.forProvider.expiresIn.charAt(size(oldSelf.forProvider.expiresIn) - 1)]"
            - message: renewAfter is not valid; make it longer than 0, or every new JWT is due at once
              messageExpression: "\"renewAfter is \\\"%s\\\"; make it longer than 0, or every new JWT is due at once\".format([self.?forProvider.?renewAfter.orValue('')])"
              optionalOldSelf: true
              rule: >-
                oldSelf.hasValue() || !(size(self.?forProvider.?expiresIn.orValue('')) <= 11 &&
                self.?forProvider.?expiresIn.hasValue() &&
                self.forProvider.expiresIn.matches(r'^0*[1-9]') && self.?forProvider.?renewAfter.hasValue() &&
                self.forProvider.renewAfter.matches(r'^0+[smhd]$'))
            - message: renewAfter is not valid; make it longer than 0, or every new JWT is due at once
              messageExpression: "\"renewAfter is \\\"%s\\\"; make it longer than 0, or every new JWT is due at once\".format([self.?forProvider.?renewAfter.orValue('')])"
              rule: "!(size(self.?forProvider.?expiresIn.orValue('')) <= 11 && self.?forProvider.?expiresIn.hasValue() && self.forProvider.expiresIn.matches(r'^0*[1-9]') && self.?forProvider.?renewAfter.hasValue() && self.forProvider.renewAfter.matches(r'^0+[smhd]$')) || size(oldSelf.?forProvider.?expiresIn.orValue('')) <= 11 && oldSelf.?forProvider.?expiresIn.hasValue() && oldSelf.forProvider.expiresIn.matches(r'^0*[1-9]') && oldSelf.?forProvider.?renewAfter.hasValue() && oldSelf.forProvider.renewAfter.matches(r'^0+[smhd]$')"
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
                  exp:
                    description: When the token expires, in Unix seconds. Zero means never.
                    format: int64
                    type: integer
                  expiry:
                    description: When the token expires, as a date and time. Missing if it never does.
                    type: string
                  iat:
                    description: When the token was issued, in Unix seconds.
                    format: int64
                    type: integer
                  id:
                    description: The token's identifier.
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
