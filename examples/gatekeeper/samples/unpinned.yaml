apiVersion: v1
kind: Pod
metadata:
  name: unpinned
spec:
  containers:
    - name: main
      image: images.example.com/main:1.0.0
