apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: releases.platform.example.org
spec:
  scope: Namespaced
  group: platform.example.org
  names:
    kind: Release
    plural: releases
  versions:
    - name: v1alpha1
      served: true
      referenceable: true
      additionalPrinterColumns:
        - {name: VERSION, type: string, jsonPath: .spec.version}
        - {name: STAGING, type: string, jsonPath: .status.staging}
        - {name: PRODUCTION, type: string, jsonPath: .status.production}
      schema:
        openAPIV3Schema:
          description: A version of a Helm chart, which goes to staging and, if it is healthy there, to production.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [version, chart]
              properties:
                version:
                  description: A tag or a commit.
                  type: string
                chart:
                  type: object
                  required: [repoURL, path]
                  properties:
                    repoURL:
                      type: string
                    path:
                      type: string
            status:
              type: object
              properties:
                staging:
                  description: The version that was last deployed to staging.
                  type: string
                production:
                  description: The version that was last deployed to production.
                  type: string
