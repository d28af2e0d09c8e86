apiVersion: v1
kind: Pod
metadata:
  name: kiln
  labels: {app: kiln, example.com/tier: back}
  annotations: {example.com/note: fires at night}
  finalizers: [example.com/cool-down]
  ownerReferences:
    - {apiVersion: apps/v1, kind: ReplicaSet, name: kiln, uid: 5b1e7a60-0000-4000-8000-000000000001, controller: true}
spec:
  restartPolicy: OnFailure
  serviceAccountName: kiln
  hostname: kiln
  subdomain: pottery
  activeDeadlineSeconds: 3600
  terminationGracePeriodSeconds: 45
  dnsPolicy: None
  dnsConfig: {nameservers: [192.0.2.53], searches: [example.com], options: [{name: ndots, value: "2"}]}
  hostAliases: [{ip: 192.0.2.7, hostnames: [clay.example.com]}]
  imagePullSecrets: [{name: registry}]
  nodeSelector: {disk: ssd}
  os: {name: linux}
  readinessGates: [{conditionType: example.com/hot}]
  schedulingGates: [{name: example.com/quota}]
  securityContext:
    runAsUser: 1000
    fsGroup: 2000
    fsGroupChangePolicy: OnRootMismatch
    supplementalGroups: [3000]
    seccompProfile: {type: RuntimeDefault}
    sysctls: [{name: net.ipv4.tcp_syncookies, value: "1"}]
  tolerations:
    - {key: heat, operator: Equal, value: high, effect: NoExecute, tolerationSeconds: 60}
    - {operator: Exists}
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [north]}]}]
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 50
          podAffinityTerm: {topologyKey: zone, labelSelector: {matchLabels: {app: kiln}}}
  topologySpreadConstraints:
    - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: kiln}}}
  initContainers:
    - {name: warm, image: example.com/warm:1, command: [warm], args: [--slowly]}
    - {name: fan, image: example.com/fan:1, restartPolicy: Always}
  containers:
    - name: kiln
      image: example.com/kiln:2
      imagePullPolicy: IfNotPresent
      terminationMessagePolicy: FallbackToLogsOnError
      ports:
        - {name: http, containerPort: 8080, protocol: TCP}
        - {name: probe, containerPort: 9000, hostPort: 9000, protocol: UDP}
      env:
        - {name: CONE, value: "6"}
        - {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
        - {name: CPUS, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1m}}}
        - {name: GLAZE, valueFrom: {secretKeyRef: {name: glaze, key: recipe, optional: true}}}
      envFrom: [{prefix: K_, configMapRef: {name: kiln}}]
      resources:
        requests: {cpu: 250m, memory: 64Mi}
        limits: {cpu: 1, memory: 128Mi, example.com/burner: 2}
      livenessProbe:
        httpGet: {path: /live, port: http, scheme: HTTP, httpHeaders: [{name: X-Probe, value: live}]}
        periodSeconds: 5
      readinessProbe: {tcpSocket: {port: 8080}, successThreshold: 2}
      startupProbe: {grpc: {port: 9090}, failureThreshold: 30}
      lifecycle: {postStart: {exec: {command: [ignite]}}, preStop: {sleep: {seconds: 5}}}
      securityContext: {allowPrivilegeEscalation: false, privileged: false, capabilities: {drop: [ALL]}}
      volumeMounts:
        - {name: settings, mountPath: /etc/kiln, subPath: kiln.ini, readOnly: true}
        - {name: scratch, mountPath: /tmp, mountPropagation: None}
      volumeDevices: [{name: shelf, devicePath: /dev/shelf}]
  volumes:
    - {name: settings, configMap: {name: kiln, defaultMode: 420, items: [{key: ini, path: kiln.ini}]}}
    - {name: scratch, emptyDir: {medium: Memory, sizeLimit: 1Gi}}
    - {name: shelf, persistentVolumeClaim: {claimName: shelf}}
    - {name: logs, hostPath: {path: /var/log, type: Directory}}
    - {name: about, downwardAPI: {items: [{path: labels, fieldRef: {fieldPath: metadata.labels}}]}}
    - name: identity
      projected:
        sources: [{serviceAccountToken: {path: token, expirationSeconds: 3600}}, {secret: {name: glaze}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: shop}
spec:
  replicas: 3
  minReadySeconds: 5
  progressDeadlineSeconds: 300
  revisionHistoryLimit: 4
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}}
  selector: {matchLabels: {app: shop}, matchExpressions: [{key: tier, operator: NotIn, values: [test]}]}
  template:
    metadata: {labels: {app: shop}, annotations: {example.com/scrape: "true"}}
    spec:
      containers:
        - name: shop
          image: example.com/shop:3
          ports: [{containerPort: 80}]
          resources: {limits: {memory: 1Gi}}
          volumeMounts: [{name: keys, mountPath: /keys}]
      volumes: [{name: keys, secret: {secretName: shop}}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: ledger}
spec:
  serviceName: ledger
  podManagementPolicy: Parallel
  ordinals: {start: 1}
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}
  selector: {matchLabels: {app: ledger}}
  template:
    metadata: {labels: {app: ledger}}
    spec:
      containers: [{name: ledger, image: example.com/ledger:1, volumeMounts: [{name: books, mountPath: /books}]}]
      volumes: [{name: audit, configMap: {name: audit, defaultMode: 256}}]
  volumeClaimTemplates:
    - metadata: {name: books}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 5Gi}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: sweeper}
spec:
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 10%}}
  selector: {matchLabels: {app: sweeper}}
  template:
    metadata: {labels: {app: sweeper}}
    spec:
      hostNetwork: true
      containers:
        - {name: sweeper, image: example.com/sweeper:1, securityContext: {privileged: true}, ports: [{containerPort: 9100, hostPort: 9100}]}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {generateName: wheel-}
spec:
  selector: {matchLabels: {app: wheel}}
  template:
    metadata: {labels: {app: wheel}}
    spec: {containers: [{name: wheel, image: example.com/wheel:1}]}
---
apiVersion: apps/v1
kind: ControllerRevision
metadata: {name: ledger-1}
revision: 1
data: {spec: {replicas: 1}}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: wheel}
spec:
  replicas: 1
  selector: {app: wheel}
  template:
    metadata: {labels: {app: wheel}}
    spec: {containers: [{name: wheel, image: example.com/wheel:1}]}
---
apiVersion: v1
kind: PodTemplate
metadata: {name: wheel}
template:
  spec: {containers: [{name: wheel, image: example.com/wheel:1}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: stocktake}
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 2
  backoffLimitPerIndex: 1
  ttlSecondsAfterFinished: 600
  successPolicy: {rules: [{succeededIndexes: 0-2, succeededCount: 2}]}
  podFailurePolicy:
    rules:
      - {action: FailJob, onExitCodes: {containerName: count, operator: In, values: [2, 3]}}
      - {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}
  template:
    spec: {restartPolicy: Never, containers: [{name: count, image: example.com/count:1}]}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly}
spec:
  schedule: 30 2 * * 1-5
  timeZone: Europe/Lisbon
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 120
  failedJobsHistoryLimit: 2
  jobTemplate:
    spec:
      backoffLimit: 2
      template:
        spec: {restartPolicy: OnFailure, containers: [{name: count, image: example.com/count:1}]}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: shop}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}
  minReplicas: 2
  maxReplicas: 9
  metrics:
    - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}
    - {type: ContainerResource, containerResource: {name: memory, container: shop, target: {type: AverageValue, averageValue: 1Gi}}}
    - {type: Object, object: {describedObject: {apiVersion: v1, kind: Service, name: shop}, metric: {name: hits}, target: {type: Value, value: 2k}}}
    - {type: External, external: {metric: {name: orders}, target: {type: AverageValue, averageValue: 30}}}
  behavior:
    scaleDown: {stabilizationWindowSeconds: 120, selectPolicy: Min, policies: [{type: Pods, value: 1, periodSeconds: 60}]}
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: wheel}
spec:
  scaleTargetRef: {apiVersion: v1, kind: ReplicationController, name: wheel}
  maxReplicas: 3
  targetCPUUtilizationPercentage: 80
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: shop}
spec: {minAvailable: 50%, unhealthyPodEvictionPolicy: AlwaysAllow, selector: {matchLabels: {app: shop}}}
---
apiVersion: v1
kind: Pod
metadata:
  name: studio
  annotations:
    container.apparmor.security.beta.kubernetes.io/throw: runtime/default
    controller.kubernetes.io/pod-deletion-cost: "5"
spec:
  serviceAccount: kiln
  nodeName: north-1
  shareProcessNamespace: true
  hostUsers: true
  hostPID: false
  setHostnameAsFQDN: false
  preemptionPolicy: Never
  securityContext:
    appArmorProfile: {type: RuntimeDefault}
    seLinuxOptions: {level: "s0:c1"}
    supplementalGroupsPolicy: Merge
    windowsOptions: {runAsUserName: potter}
  affinity:
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - {topologyKey: zone, namespaces: [pottery], matchLabelKeys: [batch], labelSelector: {matchLabels: {app: kiln}}}
    nodeAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - {weight: 1, preference: {matchFields: [{key: metadata.name, operator: In, values: [north-1]}]}}
  topologySpreadConstraints:
    - {maxSkew: 2, minDomains: 2, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: Honor, labelSelector: {}}
  resourceClaims: [{name: burner, resourceClaimTemplateName: burner}]
  initContainers:
    - {name: wedge, image: example.com/wedge:1, resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]}
  containers:
    - name: throw
      image: example.com/throw:1
      resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}]
      resources: {limits: {memory: 1Gi, hugepages-2Mi: 4Mi, ephemeral-storage: 1Gi}, claims: [{name: burner}]}
      securityContext: {procMount: Default, runAsGroup: 5, seccompProfile: {type: Localhost, localhostProfile: throw.json}}
      volumeMounts: [{name: racks, mountPath: /racks, readOnly: true, recursiveReadOnly: IfPossible, subPathExpr: $(NODE)}]
  volumes:
    - {name: racks, nfs: {server: nfs.example.com, path: /racks}}
    - {name: vault, csi: {driver: vault.example.com, nodePublishSecretRef: {name: vault}}}
    - {name: san, iscsi: {targetPortal: 192.0.2.9, iqn: "iqn.2025-01.com.example:san", lun: 1}}
    - name: bin
      ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}
