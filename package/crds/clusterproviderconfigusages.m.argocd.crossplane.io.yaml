apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterproviderconfigusages.m.argocd.crossplane.io
spec:
  group: m.argocd.crossplane.io
  names:
    categories:
    - crossplane
    - provider
    - argocd
    kind: ClusterProviderConfigUsage
    listKind: ClusterProviderConfigUsageList
    plural: clusterproviderconfigusages
    singular: clusterproviderconfigusage
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      priority: 0
      type: date
    - jsonPath: .providerConfigRef.name
      name: CONFIG-NAME
      priority: 0
      type: string
    - jsonPath: .resourceRef.kind
      name: RESOURCE-KIND
      priority: 0
      type: string
    - jsonPath: .resourceRef.name
      name: RESOURCE-NAME
      priority: 0
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Records that a managed resource uses a config.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          providerConfigRef:
            description: The config that is used.
            properties:
              kind:
                description: Its kind.
                type: string
              name:
                description: Its name.
                type: string
            required:
            - kind
            - name
            type: object
          resourceRef:
            description: The resource that uses it.
            properties:
              apiVersion:
                description: Its API version.
                type: string
              kind:
                description: Its kind.
                type: string
              name:
                description: Its name.
                type: string
              uid:
                description: Its UID.
                type: string
            required:
            - apiVersion
            - kind
            - name
            type: object
        required:
        - providerConfigRef
        - resourceRef
        type: object
    served: true
    storage: true
    subresources: {}
