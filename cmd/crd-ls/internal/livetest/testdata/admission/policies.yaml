apiVersion: v1
kind: Namespace
metadata:
  name: guarded
  labels: {pod-security.kubernetes.io/enforce: restricted, team: shop}
---
apiVersion: v1
kind: LimitRange
metadata: {name: sizes, namespace: guarded}
spec:
  limits:
    - type: Container
      min: {cpu: 10m}
      max: {cpu: "2", memory: 1Gi}
      default: {cpu: 500m, memory: 256Mi}
      maxLimitRequestRatio: {memory: "4"}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: pods}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
  validations:
    - expression: object.spec.containers.all(c, c.imagePullPolicy == 'IfNotPresent' && quantity(c.resources.limits.memory).isGreaterThan(quantity('100Mi')))
    - expression: object.spec.tolerations.size() == 2
    - expression: object.metadata.labels.team == namespaceObject.metadata.labels.team
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: pods}
spec: {policyName: pods, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: deployments}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}]
  matchConditions: [{name: not-exempt, expression: "!has(object.metadata.annotations) || object.metadata.annotations.exempt != 'true'"}]
  variables: [{name: containers, expression: object.spec.template.spec.containers}]
  validations:
    - expression: object.spec.replicas in [1, 2, 3]
    - expression: variables.containers.all(c, c.image.startsWith('images.example/') && has(c.readinessProbe))
    - expression: object.spec.strategy.rollingUpdate.maxSurge == '25%'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: deployments}
spec: {policyName: deployments, validationActions: [Deny]}
