apiVersion: v1
kind: ConfigMap
metadata: {name: kiln}
immutable: true
data: {ini: cone=6, LEVEL: debug}
binaryData: {seal: AAEC}
---
apiVersion: v1
kind: Secret
metadata: {name: glaze}
type: kubernetes.io/basic-auth
data: {username: cG90dGVy}
stringData: {recipe: ash and clay}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: shelf}
spec:
  accessModes: [ReadWriteOncePod]
  volumeMode: Block
  storageClassName: fast
  resources: {requests: {storage: 10Gi}}
  dataSource: {kind: PersistentVolumeClaim, name: old-shelf}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: shelf}
spec:
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce, ReadOnlyMany]
  persistentVolumeReclaimPolicy: Retain
  csi: {driver: disks.example.com, volumeHandle: disk-1, nodeStageSecretRef: {name: disks, namespace: default}}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: Exists}]}]}}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast}
provisioner: disks.example.com
parameters: {speed: high}
reclaimPolicy: Delete
volumeBindingMode: WaitForFirstConsumer
allowedTopologies: [{matchLabelExpressions: [{key: zone, values: [north]}]}]
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: disks.example.com}
spec: {attachRequired: true, fsGroupPolicy: File, volumeLifecycleModes: [Persistent], tokenRequests: [{audience: disks, expirationSeconds: 900}]}
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata: {name: north-1}
spec: {drivers: [{name: disks.example.com, nodeID: n1, topologyKeys: [zone], allocatable: {count: 8}}]}
---
apiVersion: storage.k8s.io/v1
kind: CSIStorageCapacity
metadata: {name: fast-north}
storageClassName: fast
capacity: 2Ti
nodeTopology: {matchLabels: {zone: north}}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: shelf-north-1}
spec: {attacher: disks.example.com, nodeName: north-1, source: {persistentVolumeName: shelf}}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttributesClass
metadata: {name: quick}
driverName: disks.example.com
parameters: {iops: "4000"}
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: burner}
spec: {selectors: [{cel: {expression: device.driver == "burners.example.com"}}]}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: burners}
spec:
  devices:
    requests: [{name: pair, exactly: {deviceClassName: burner, allocationMode: ExactCount, count: 2}}]
    constraints: [{requests: [pair], matchAttribute: burners.example.com/fuel}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: burner}
spec: {spec: {devices: {requests: [{name: one, exactly: {deviceClassName: burner}}]}}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: north-1-burners}
spec:
  driver: burners.example.com
  nodeName: north-1
  pool: {name: north-1, generation: 1, resourceSliceCount: 1}
  devices: [{name: left, attributes: {fuel: {string: gas}}, capacity: {heat: {value: 40k}}}]
