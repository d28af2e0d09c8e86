apiVersion: constraints.gatekeeper.sh/v1beta1
kind: TrustedRegistries
metadata:
  name: only-digests
spec:
  parameters:
    registries:
      - host: images.example.com
        pinning: digest
