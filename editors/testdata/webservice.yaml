apiVersion: apps.example.com/v1alpha1
kind: WebService
metadata:
  name: web
spec:
  image: web
  port: 80
  routes:
    - name: www
      host: www.example.com
      path: /shop
