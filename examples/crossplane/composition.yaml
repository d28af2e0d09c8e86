apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: website
spec:
  compositeTypeRef:
    apiVersion: platform.example.org/v1alpha1
    kind: Website
  mode: Pipeline
  pipeline:
    - step: render
      functionRef:
        name: function-patch-and-transform
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: server
            base:
              apiVersion: apps/v1
              kind: Deployment
              spec:
                template:
                  spec:
                    containers:
                      - name: server
                        ports:
                          - containerPort: 8080
            patches:
              - fromFieldPath: spec.image
                toFieldPath: spec.template.spec.containers[0].image
              - fromFieldPath: spec.replicas
                toFieldPath: spec.replicas
              - fromFieldPath: metadata.name
                toFieldPath: spec.selector.matchLabels[app.kubernetes.io/name]
              - fromFieldPath: metadata.name
                toFieldPath: spec.template.metadata.labels[app.kubernetes.io/name]
            readinessChecks:
              - type: MatchCondition
                matchCondition:
                  type: Available
                  status: "True"
          - name: service
            base:
              apiVersion: v1
              kind: Service
              spec:
                ports:
                  - port: 80
                    targetPort: 8080
            patches:
              - fromFieldPath: metadata.name
                toFieldPath: spec.selector[app.kubernetes.io/name]
              - type: ToCompositeFieldPath
                fromFieldPath: spec.clusterIP
                toFieldPath: status.address
            readinessChecks:
              - type: NonEmpty
                fieldPath: spec.clusterIP
          - name: uploads
            base:
              apiVersion: storage.m.example.org/v1beta1
              kind: Bucket
              spec:
                forProvider:
                  versioned: true
            patches:
              - fromFieldPath: spec.uploads.region
                toFieldPath: spec.forProvider.region
