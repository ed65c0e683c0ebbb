apiVersion: v1
kind: Node
metadata: {name: a, uid: ua, labels: {kubernetes.io/hostname: a, zone: east}}
status:
  allocatable: &room {cpu: "8", memory: 32Gi, nvidia.com/gpu: "4", pods: "110"}
  capacity: *room
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: v1
kind: Node
metadata: {name: b, uid: ub, labels: {kubernetes.io/hostname: b, zone: west}}
spec: {taints: [{key: spot, value: "yes", effect: PreferNoSchedule}]}
status:
  allocatable: {cpu: 7500m, memory: 32Gi, nvidia.com/gpu: "3", pods: "110"}
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
  uid: uw
  creationTimestamp: "2025-03-13T10:00:00Z"
  labels: {app: web}
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, controller: true}]
spec:
  nodeName: a
  priority: 0
  containers: [{name: main, ports: [{hostPort: 80}], resources: {requests: {cpu: 500m, memory: 1Gi}, limits: {nvidia.com/gpu: 2}}}]
  topologySpreadConstraints: [{topologyKey: zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}]
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: train, namespace: shop, uid: ut, creationTimestamp: "2025-03-13T11:00:00Z"}
spec:
  tolerations: [{key: spot, operator: Exists}]
  affinity:
    nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [east]}]}]}}
  initContainers: [{name: fetch, resources: {requests: {cpu: "2"}}}]
  containers: [{name: main, resources: {limits: {cpu: "4", memory: 8Gi, nvidia.com/gpu: 4}}}]
status: {phase: Pending}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web, namespace: shop}
spec: {maxUnavailable: 50%, selector: {matchLabels: {app: web}}}
