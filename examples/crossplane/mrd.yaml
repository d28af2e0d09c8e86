apiVersion: apiextensions.crossplane.io/v1alpha1
kind: ManagedResourceDefinition
metadata:
  name: buckets.storage.m.example.org
spec:
  group: storage.m.example.org
  scope: Namespaced
  state: Active
  names:
    kind: Bucket
    plural: buckets
    categories: [managed]
  connectionDetails:
    - name: endpoint
      description: The URL of the bucket.
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          description: A bucket in an object store.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [forProvider]
              properties:
                forProvider:
                  type: object
                  required: [region]
                  properties:
                    region:
                      description: Where the objects are stored.
                      type: string
                      enum: [eu-north, us-east]
                    versioned:
                      description: Whether overwritten objects are kept.
                      type: boolean
                      default: false
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
