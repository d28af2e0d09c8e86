apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata:
  name: trustedregistries
spec:
  crd:
    spec:
      names:
        kind: TrustedRegistries
      validation:
        openAPIV3Schema:
          type: object
          required: [registries]
          properties:
            registries:
              description: The registries that images may come from.
              type: array
              minItems: 1
              items:
                type: object
                required: [host]
                properties:
                  host:
                    description: The registry's host name, with its port if it has one.
                    type: string
                  pinning:
                    description: Whether its images may be named by tag, or only by digest.
                    type: string
                    enum: [tag, digest]
                    default: tag
            exemptContainers:
              description: Names of containers that are not checked, such as injected sidecars.
              type: array
              items:
                type: string
  targets:
    - target: admission.k8s.gatekeeper.sh
      code:
        - engine: Rego
          source:
            version: v1
            rego: |
              package trustedregistries

              import data.lib.pods

              violation contains {"msg": msg} if {
                some container in pods.containers(input.review.object)
                not exempt(container.name)
                not trusted(container.image)
                msg := sprintf("%v is not from a trusted registry, or not pinned", [container.image])
              }

              exempt(name) if name in input.parameters.exemptContainers

              trusted(image) if {
                some i
                startswith(image, concat("", [input.parameters.registries[i].host, "/"]))
                pinned(image, input.parameters.registries[i].pinning)
              }

              pinned(_, "tag")

              pinned(image, "digest") if contains(image, "@sha256:")
            libs:
              - |
                package lib.pods

                containers(pod) := array.concat(
                  object.get(pod.spec, "initContainers", []),
                  pod.spec.containers,
                )
