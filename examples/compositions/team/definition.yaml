apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: teams.platform.example.org
spec:
  scope: Namespaced
  group: platform.example.org
  names:
    kind: Team
    plural: teams
  versions:
    - name: v1alpha1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          description: >-
            A team that deploys from one Git repository into the namespace that this object is in. The Secret
            <name>-argocd gets a token with which its pipelines can sync.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [repository]
              properties:
                repository:
                  type: object
                  required: [url]
                  properties:
                    url:
                      type: string
                    path:
                      description: The folder that holds the manifests.
                      type: string
                      default: .
                    revision:
                      type: string
                      default: HEAD
                    username:
                      type: string
                    passwordSecretRef:
                      description: The password or access token of a private repository.
                      type: object
                      required: [name, key]
                      properties:
                        name:
                          type: string
                        key:
                          type: string
