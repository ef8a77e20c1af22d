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
                    pattern: ^([0-9]+)(s|m|h|d)$
                    type: string
                  renewBefore:
                    description: Renews a JWT that has this little time left. Ignored without an expiry.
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
