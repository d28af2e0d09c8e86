apiVersion: test.gatekeeper.sh/v1alpha1
kind: Suite
tests:
  - name: trusted registries
    template: template.yaml
    constraint: samples/constraint.yaml
    cases:
      - name: an image by tag where a digest is needed
        object: samples/unpinned.yaml
        assertions:
          - violations: 1
            message: not pinned
