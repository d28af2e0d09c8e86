apiVersion: apps.example.com/v1alpha1
kind: WebService
metadata:
  name: storefront
  namespace: shop
spec:
  image: registry.example.com/shop/storefront:2.4.1
  replicas: 3
  size: large
  settings:
    CURRENCY: EUR
  routes:
    - name: www
      host: www.example.com
    - name: api
      host: example.com
      path: /api
