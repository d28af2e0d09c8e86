apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: websites.platform.example.org
spec:
  group: platform.example.org
  scope: Namespaced
  names:
    kind: Website
    plural: websites
  versions:
    - name: v1alpha1
      served: true
      referenceable: true
      additionalPrinterColumns:
        - name: ADDRESS
          type: string
          jsonPath: .status.address
      schema:
        openAPIV3Schema:
          description: A web server, with a bucket for its uploads.
          type: object
          properties:
            spec:
              type: object
              required: [image]
              properties:
                image:
                  description: The container image that serves the site on port 8080.
                  type: string
                replicas:
                  description: How many copies of the server run.
                  type: integer
                  default: 1
                  minimum: 1
                  maximum: 20
                tier:
                  description: Production sites must survive the loss of one copy.
                  type: string
                  enum: [preview, production]
                  default: preview
                uploads:
                  description: Where the site keeps what visitors upload.
                  type: object
                  default: {}
                  properties:
                    region:
                      description: The region of the bucket.
                      type: string
                      enum: [eu-north, us-east]
                      default: eu-north
              x-kubernetes-validations:
                - rule: self.tier != 'production' || self.replicas >= 2
                  message: a production site needs at least 2 replicas
            status:
              type: object
              properties:
                address:
                  description: The site's address inside the cluster.
                  type: string
