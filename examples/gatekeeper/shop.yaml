apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels:
    environment: production
---
apiVersion: v1
kind: Pod
metadata:
  name: checkout
  namespace: shop
spec:
  containers:
    - name: checkout
      image: mirror.example.com/checkout:2.1.0
