apiVersion: platform.example.org/v1alpha1
kind: Website
metadata:
  name: shop
  namespace: default
spec:
  image: registry.example.org/shop:1.4.2
  tier: production
  replicas: 3
  uploads:
    region: us-east
