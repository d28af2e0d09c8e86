apiVersion: streams.example.com/v1
kind: Topic
metadata:
  name: orders
  namespace: shop
spec:
  partitions: 12
  cleanup: compact
