apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: guarded
  labels: {team: shop}
spec:
  hostNetwork: false
  securityContext:
    runAsNonRoot: true
    runAsUser: 1000
    seccompProfile: {type: RuntimeDefault}
  volumes: [{name: scratch, emptyDir: {}}]
  containers:
    - name: web
      image: images.example/web:1
      ports: [{containerPort: 8080}]
      resources:
        requests: {cpu: 100m, memory: 128Mi}
        limits: {cpu: "1", memory: 512Mi}
      securityContext:
        privileged: false
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: guarded
  annotations: {exempt: "false"}
spec:
  replicas: 2
  strategy: {type: RollingUpdate}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: web
          image: images.example/web:1
          readinessProbe: {tcpSocket: {port: 8080}}
