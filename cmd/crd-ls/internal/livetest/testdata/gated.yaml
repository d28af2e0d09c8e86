# Fields that are new or behind a feature gate in Kubernetes 1.34, where emulation matters most.
apiVersion: v1
kind: Pod
metadata: {name: raku}
spec:
  os: {name: linux}
  hostnameOverride: raku.example.com
  hostUsers: false
  resources: {requests: {cpu: 1}, limits: {cpu: 2, memory: 1Gi}}
  securityContext: {seLinuxChangePolicy: Recursive}
  containers:
    - name: raku
      image: example.com/raku:1
      restartPolicy: Never
      restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [42]}}]
      lifecycle: {stopSignal: SIGUSR1}
      resources: {limits: {memory: 512Mi}}
      securityContext: {procMount: Unmasked}
      volumeMounts: [{name: notes, mountPath: /notes}]
  volumes:
    - {name: notes, emptyDir: {}}
    - {name: patterns, image: {reference: example.com/patterns:1, pullPolicy: Always}}
    - name: trust
      projected:
        sources:
          - clusterTrustBundle: {name: potters, path: roots.pem}
          - podCertificate: {signerName: example.com/potters, keyType: ED25519, credentialBundlePath: bundle.pem}
---
apiVersion: v1
kind: Service
metadata: {name: raku}
spec: {trafficDistribution: PreferClose, internalTrafficPolicy: Local, externalIPs: [192.0.2.30], ports: [{port: 80}]}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: raku}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
  volumeAttributesClassName: quick
  dataSourceRef: {apiGroup: example.com, kind: Backup, name: monday, namespace: pottery}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: raku}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: raku}
  maxReplicas: 4
  behavior: {scaleUp: {tolerance: 50m}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: raku}
spec:
  managedBy: example.com/queue
  podReplacementPolicy: Failed
  suspend: true
  manualSelector: true
  selector: {matchLabels: {app: raku}}
  template:
    metadata: {labels: {app: raku}}
    spec: {restartPolicy: Never, containers: [{name: raku, image: example.com/raku:1}]}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: raku-1}
addressType: IPv6
endpoints: [{addresses: ["2001:db8::5"], hints: {forZones: [{name: north}], forNodes: [{name: north-1}]}}]
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: raku.example.com}
spec: {nodeAllocatableUpdatePeriodSeconds: 60, seLinuxMount: true}
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: raku}
spec: {extendedResourceName: example.com/burner, config: [{opaque: {driver: burners.example.com, parameters: {fuel: gas}}}]}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: raku}
spec:
  devices:
    requests:
      - name: any
        firstAvailable:
          - {name: gas, deviceClassName: burner, tolerations: [{key: worn, operator: Exists, effect: NoSchedule}]}
          - {name: wood, deviceClassName: burner, capacity: {requests: {heat: 10k}}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: shared-burners}
spec:
  driver: burners.example.com
  allNodes: true
  pool: {name: shared, generation: 1, resourceSliceCount: 1}
  devices:
    - name: right
      allowMultipleAllocations: true
      bindsToNode: true
      taints: [{key: worn, effect: NoSchedule}]
      attributes: {firmware: {version: 1.2.0}, jets: {int: 4}}
