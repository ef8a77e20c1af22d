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
