# The watcher for one OpenShift cluster. Set the image, BOOTWATCH_URL and BOOTWATCH_SUBJECT below, then:
#   oc apply -f watcher.yaml
#   oc create secret generic bootwatch-watcher -n bootwatch --from-file=token=FILE_WITH_AN_INGEST_TOKEN
apiVersion: v1
kind: Namespace
metadata:
  name: bootwatch
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: bootwatch-watcher
  namespace: bootwatch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: bootwatch-watcher
  namespace: openshift-machine-api
rules:
  - apiGroups: [machine.openshift.io]
    resources: [machinesets, controlplanemachinesets]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: bootwatch-watcher
  namespace: openshift-machine-api
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: bootwatch-watcher }
subjects:
  - { kind: ServiceAccount, name: bootwatch-watcher, namespace: bootwatch }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: bootwatch-watcher
  namespace: openshift-machine-config-operator
rules:
  - apiGroups: ['']
    resources: [configmaps]
    resourceNames: [coreos-bootimages]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: bootwatch-watcher
  namespace: openshift-machine-config-operator
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: bootwatch-watcher }
subjects:
  - { kind: ServiceAccount, name: bootwatch-watcher, namespace: bootwatch }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: bootwatch-watcher
rules:
  - apiGroups: [operator.openshift.io]
    resources: [machineconfigurations]
    resourceNames: [cluster]
    verbs: [list, watch]
  - apiGroups: [config.openshift.io]
    resources: [clusteroperators]
    resourceNames: [machine-config] # Remove this line for allOperators.
    verbs: [list, watch]
  # The kinds in which it looks for fights. It skips any that you remove.
  - apiGroups: [apps]
    resources: [deployments, statefulsets, daemonsets]
    verbs: [list, watch]
  - apiGroups: [batch]
    resources: [cronjobs, jobs]
    verbs: [list, watch]
  - apiGroups: [apps.openshift.io]
    resources: [deploymentconfigs]
    verbs: [list, watch]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [list, watch]
  - apiGroups: [autoscaling.k8s.io]
    resources: [verticalpodautoscalers]
    verbs: [list, watch]
  - apiGroups: [keda.sh]
    resources: [scaledobjects]
    verbs: [list, watch]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    verbs: [list, watch]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [list, watch]
  - apiGroups: ['']
    resources: [services]
    verbs: [list, watch]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings, clusterroles, clusterrolebindings]
    verbs: [list, watch]
  # Each kind under `watch` in the config needs list and watch too.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: bootwatch-watcher
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: bootwatch-watcher }
subjects:
  - { kind: ServiceAccount, name: bootwatch-watcher, namespace: bootwatch }
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: bootwatch-watcher
  namespace: bootwatch
data:
  config.yaml: |
    openshift: true
    allOperators: false
    # For `all`, also bind the account to a role without Secrets, such as `view` or OpenShift's `cluster-reader`.
    discovery: default
    watch: []
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: bootwatch-watcher
  namespace: bootwatch
spec:
  replicas: 1
  selector:
    matchLabels: { app.kubernetes.io/name: bootwatch-watcher }
  template:
    metadata:
      labels: { app.kubernetes.io/name: bootwatch-watcher }
    spec:
      serviceAccountName: bootwatch-watcher
      # A Service named bootwatch would otherwise set BOOTWATCH_* variables of its own.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: watcher
          image: registry.example.com/bootwatch:0.1.0
          args: [watch, --config, /etc/bootwatch/config.yaml]
          env:
            - { name: BOOTWATCH_URL, value: 'https://bootwatch.example.com' }
            - { name: BOOTWATCH_SUBJECT, value: my-cluster }
            - name: BOOTWATCH_TOKEN
              valueFrom:
                secretKeyRef: { name: bootwatch-watcher, key: token }
          resources:
            requests: { cpu: 20m, memory: 160Mi }
            limits: { memory: 320Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/bootwatch, readOnly: true }
      volumes:
        - name: config
          configMap: { name: bootwatch-watcher }
