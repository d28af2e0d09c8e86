apiVersion: platform.kratix.io/v1alpha1
kind: Promise
metadata:
  name: topic
spec:
  api:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: topics.streams.example.com
    spec:
      group: streams.example.com
      scope: Namespaced
      names:
        kind: Topic
        plural: topics
      versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec:
                  type: object
                  required: [partitions]
                  properties:
                    partitions:
                      description: How many consumers can read at once.
                      type: integer
                      minimum: 1
                    cleanup:
                      description: What happens to old messages.
                      type: string
                      enum: [delete, compact]
                      default: delete
  workflows:
    resource:
      configure:
        - apiVersion: platform.kratix.io/v1alpha1
          kind: Pipeline
          metadata:
            name: render
          spec:
            containers:
              - name: render
                image: images.example.com/topic-pipeline:1.0.0
