apiVersion: storage.m.example.org/v1beta1
kind: Bucket
metadata:
  name: backups
  namespace: default
spec:
  forProvider:
    region: eu-north
    versioned: true
