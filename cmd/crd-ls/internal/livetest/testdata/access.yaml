apiVersion: v1
kind: ServiceAccount
metadata: {name: kiln}
automountServiceAccountToken: false
imagePullSecrets: [{name: registry}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reader}
rules: [{apiGroups: [""], resources: [configmaps], resourceNames: [kiln], verbs: [get, watch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "pottery:watcher"}
aggregationRule: {clusterRoleSelectors: [{matchLabels: {example.com/watcher: "true"}}]}
rules: [{nonResourceURLs: [/metrics], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}
subjects: [{kind: ServiceAccount, name: kiln}, {kind: Group, name: potters}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: watcher}
roleRef: {kind: ClusterRole, name: "pottery:watcher"}
subjects: [{kind: ServiceAccount, name: kiln, namespace: default}]
---
apiVersion: authentication.k8s.io/v1
kind: TokenReview
spec: {token: not-a-token}
---
apiVersion: authentication.k8s.io/v1
kind: SelfSubjectReview
metadata: {}
---
apiVersion: authorization.k8s.io/v1
kind: SubjectAccessReview
spec: {user: potter, resourceAttributes: {verb: get, resource: pods}}
---
apiVersion: authorization.k8s.io/v1
kind: LocalSubjectAccessReview
spec: {groups: [potters], resourceAttributes: {namespace: default, verb: list, resource: pods}}
---
apiVersion: authorization.k8s.io/v1
kind: SelfSubjectAccessReview
spec: {nonResourceAttributes: {verb: get, path: /metrics}}
---
apiVersion: authorization.k8s.io/v1
kind: SelfSubjectRulesReview
spec: {namespace: default}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: inspector}
webhooks:
  - name: inspect.pottery.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 5
    clientConfig: {service: {namespace: default, name: inspector, path: /inspect, port: 8443}}
    rules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments], scope: Namespaced}]
    matchConditions: [{name: not-dry, expression: "!request.dryRun"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: glazer}
webhooks:
  - name: glaze.pottery.example.com
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    reinvocationPolicy: IfNeeded
    clientConfig: {url: "https://glazer.example.com/glaze"}
    objectSelector: {matchLabels: {glaze: wanted}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: few-replicas}
spec:
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: ["*"], resources: [deployments]}]
  variables: [{name: most, expression: int(params.data.most)}]
  validations:
    - {expression: object.spec.replicas <= variables.most, messageExpression: "'at most ' + string(variables.most)", reason: Invalid}
  auditAnnotations: [{key: replicas, valueExpression: string(object.spec.replicas)}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: few-replicas}
spec:
  policyName: few-replicas
  validationActions: [Deny, Audit]
  paramRef: {name: kiln, namespace: default, parameterNotFoundAction: Allow}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata: {name: stamp}
spec:
  reinvocationPolicy: Never
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
  mutations:
    - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{spec: Object.spec{hostname: 'kiln'}}"}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata: {name: stamp}
spec: {policyName: stamp}
---
apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequest
metadata: {name: potter}
spec:
  signerName: example.com/potters
  expirationSeconds: 86400
  usages: [client auth, digital signature]
  request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlHUU1FUUNBUUF3RVRFUE1BMEdBMVVFQXd3R2NHOTBkR1Z5TUNvd0JRWURLMlZ3QXlFQUhYVTJWZUpTc2E1SQpYbVdCQmd0NUZjTVVRMjFaRmhMaHpSNHlZZlhwNzBxZ0FEQUZCZ01yWlhBRFFRRG4xY3dNeFMxd096dW43dWZIClZBbSszZ01uU1orZHdaYmxhZHA3QXBzeGpBQ0RNZnZkYm5VUldLbEZLQ1VBc3cwVithTHp1V2FsV1J0cFRvRlYKbTRRTwotLS0tLUVORCBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0K
