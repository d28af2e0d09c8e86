apiVersion: v1
kind: Namespace
metadata:
  name: pottery
  labels: {pod-security.kubernetes.io/enforce: baseline, pod-security.kubernetes.io/enforce-version: v1.31}
spec: {finalizers: [kubernetes]}
---
apiVersion: v1
kind: Node
metadata: {name: north-1}
spec: {podCIDRs: [10.244.1.0/24], taints: [{key: heat, value: high, effect: NoSchedule}]}
status: {capacity: {cpu: 4}}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: budget}
spec:
  hard: {pods: 20, requests.cpu: 8, limits.memory: 16Gi}
  scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [urgent]}]}
---
apiVersion: v1
kind: LimitRange
metadata: {name: sizes}
spec:
  limits:
    - {type: Container, min: {cpu: 50m}, max: {cpu: 2}, default: {cpu: 500m}, maxLimitRequestRatio: {cpu: 4}}
    - {type: PersistentVolumeClaim, max: {storage: 1Ti}}
---
apiVersion: v1
kind: Event
metadata: {name: kiln.1}
involvedObject: {kind: Pod, namespace: default, name: kiln}
reason: Fired
type: Normal
firstTimestamp: "2025-01-31T09:30:00Z"
---
apiVersion: events.k8s.io/v1
kind: Event
metadata: {name: kiln.2}
eventTime: "2025-01-31T09:30:00.000000Z"
regarding: {kind: Pod, namespace: default, name: kiln}
action: Cool
reason: Done
note: cooled down
type: Normal
reportingController: example.com/kiln
reportingInstance: kiln-1
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: urgent}
value: 10000
preemptionPolicy: Never
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: sandbox}
handler: sandbox
overhead: {podFixed: {memory: 32Mi}}
scheduling: {nodeSelector: {sandbox: ready}}
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: leader}
spec: {holderIdentity: kiln-1, leaseDurationSeconds: 15, leaseTransitions: 2, renewTime: "2025-01-31T09:30:00.000000Z"}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.heat.example.com}
spec:
  group: heat.example.com
  version: v1
  groupPriorityMinimum: 100
  versionPriority: 10
  insecureSkipTLSVerify: true
  service: {namespace: default, name: heat, port: 443}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {name: potters}
spec:
  matchingPrecedence: 900
  priorityLevelConfiguration: {name: potters}
  distinguisherMethod: {type: ByUser}
  rules:
    - subjects: [{kind: Group, group: {name: potters}}]
      resourceRules: [{verbs: [list], apiGroups: [""], resources: [pods], namespaces: ["*"]}]
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {name: potters}
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: 10
    lendablePercent: 20
    limitResponse: {type: Queue, queuing: {queues: 16, handSize: 4, queueLengthLimit: 50}}
