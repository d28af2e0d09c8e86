# A WebService is a Deployment and its Service, with one Ingress for each route.
apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata:
  name: webservice
spec:
  schema:
    apiVersion: v1alpha1
    group: apps.example.com
    kind: WebService
    types:
      Route:
        name: string | required=true maxLength=20 pattern="^[a-z][a-z0-9]*$"
        host: string | required=true description="The public host name."
        path: string | default="/"
    spec:
      image: string | required=true description="The container image, with its tag."
      port: integer | default=8080 minimum=1 maximum=65535
      replicas: integer | default=2 minimum=1 description="How many pods to run."
      size: string | enum="small,large" default="small" description="How much memory each pod gets."
      settings: map[string]string | default={} description="Environment variables."
      routes: '[]Route | default=[] maxItems=10 listType=map listMapKey=name'
    status:
      readyReplicas: ${deployment.status.readyReplicas}
      address: http://${service.metadata.name}.${schema.metadata.namespace}
      hosts: ${ingresses.map(ingress, ingress.spec.rules[0].host)}
    additionalPrinterColumns:
      - name: Image
        type: string
        jsonPath: .spec.image
      - name: Ready
        type: integer
        jsonPath: .status.readyReplicas
  resources:
    - id: settings
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: ${schema.metadata.name}-settings
        data: ${schema.spec.settings}

    - id: deployment
      readyWhen:
        - ${deployment.status.readyReplicas == deployment.spec.replicas}
      template:
        apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: ${schema.metadata.name}
        spec:
          replicas: ${schema.spec.replicas}
          selector:
            matchLabels:
              app: ${schema.metadata.name}
          template:
            metadata:
              labels:
                app: ${schema.metadata.name}
            spec:
              containers:
                - name: web
                  image: ${schema.spec.image}
                  imagePullPolicy: IfNotPresent
                  ports:
                    - name: http
                      containerPort: ${schema.spec.port}
                  envFrom:
                    - configMapRef:
                        name: ${settings.metadata.name}
                  resources:
                    limits:
                      memory: '${schema.spec.size == "large" ? "2Gi" : "256Mi"}'

    - id: service
      template:
        apiVersion: v1
        kind: Service
        metadata:
          name: ${schema.metadata.name}
        spec:
          selector: ${deployment.spec.selector.matchLabels}
          ports:
            - port: 80
              targetPort: http

    - id: ingresses
      forEach:
        - route: ${schema.spec.routes}
      template:
        apiVersion: networking.k8s.io/v1
        kind: Ingress
        metadata:
          name: ${schema.metadata.name}-${route.name}
        spec:
          rules:
            - host: ${route.host}
              http:
                paths:
                  - path: ${route.path}
                    pathType: Prefix
                    backend:
                      service:
                        name: ${service.metadata.name}
                        port:
                          number: 80
