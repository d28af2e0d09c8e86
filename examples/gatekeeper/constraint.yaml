apiVersion: constraints.gatekeeper.sh/v1beta1
kind: TrustedRegistries
metadata:
  name: production-images
spec:
  enforcementAction: deny
  match:
    kinds:
      - apiGroups: [""]
        kinds: [Pod]
    namespaceSelector:
      matchLabels:
        environment: production
  parameters:
    registries:
      - host: images.example.com
        pinning: digest
      - host: mirror.example.com
    exemptContainers: [mesh-proxy]
