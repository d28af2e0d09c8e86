# See docs/releasing.md.
version: 2
project_name: crd-ls

before:
  hooks:
    - release/completions .cache/release/completions
    - npm ci --prefix editors/vscode

builds:
  - main: ./cmd/crd-ls
    env: [CGO_ENABLED=0]
    # .ci/release replaces this line, to build for its own machine alone.
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    hooks:
      post:
        - go run ./release/notices "{{ .Path }}" .cache/release/{{ .Os }}_{{ .Arch }}/THIRD-PARTY-NOTICES.txt
        - >-
          node editors/vscode/scripts/package.js --server "{{ .Path }}" --version {{ .Version }}
          --out dist/crd-ls_{{ .Version }}_{{ .Os }}_{{ .Arch }}.vsix

archives:
  - name_template: "crd-ls_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    wrap_in_directory: true
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - NOTICE*
      - README*
      - docs
      - examples
      - editors/nvim/doc
      - editors/nvim/lsp
      - editors/nvim/lua
      - editors/nvim/plugin
      - src: .cache/release/completions/*
        dst: completions
      - src: .cache/release/{{ .Os }}_{{ .Arch }}/THIRD-PARTY-NOTICES.txt
        strip_parent: true

checksum:
  name_template: checksums.txt
  extra_files:
    - glob: dist/*.vsix

snapshot:
  version_template: "{{ incpatch .Version }}-snapshot.g{{ .ShortCommit }}"

changelog:
  disable: true

release:
  disable: true
