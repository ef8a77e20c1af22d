apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: workloadclusters.platform.example.org
spec:
  scope: Namespaced
  group: platform.example.org
  names:
    kind: WorkloadCluster
    plural: workloadclusters
  versions:
    - name: v1alpha1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          description: A cluster that is registered with Argo CD and has the platform's add-ons.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [kubeconfigSecretRef, addons]
              properties:
                kubeconfigSecretRef:
                  description: The connection Secret of whatever makes the cluster. It need not exist yet.
                  type: object
                  required: [name]
                  properties:
                    name:
                      type: string
                    key:
                      type: string
                      default: kubeconfig
                labels:
                  description: The cluster's labels in Argo CD, by which ApplicationSets select it.
                  type: object
                  additionalProperties:
                    type: string
                addons:
                  type: object
                  required: [repoURL, path]
                  properties:
                    repoURL:
                      type: string
                    path:
                      description: The folder that holds the add-ons' manifests, at any depth.
                      type: string
                    revision:
                      type: string
                      default: HEAD
