- id: crd-ls
  name: crd-ls
  description: Check Kubernetes manifests as the cluster would, with the crd-ls on PATH.
  entry: crd-ls check --changed
  language: system
  require_serial: true
  always_run: true
- id: crd-ls-build
  name: crd-ls
  description: Check Kubernetes manifests as the cluster would. Builds crd-ls with Go, once.
  entry: crd-ls check --changed
  language: golang
  require_serial: true
  always_run: true
