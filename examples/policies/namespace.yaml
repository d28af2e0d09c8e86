apiVersion: v1
kind: Namespace
metadata:
  name: billing
  labels:
    pod-security.kubernetes.io/enforce: baseline
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: limits
  namespace: billing
data:
  mostReplicas: "5"
---
apiVersion: v1
kind: LimitRange
metadata:
  name: containers
  namespace: billing
spec:
  limits:
    - type: Container
      max:
        memory: 1Gi
