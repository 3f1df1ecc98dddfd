# Two replicas on your own PostgreSQL. Set the image and the two settings below. docs/deploy.md has the Secret.
apiVersion: v1
kind: Namespace
metadata:
  name: bootwatch
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: bootwatch
  namespace: bootwatch
spec:
  replicas: 2
  # An old server must not write to a database that a new one has migrated. Senders wait out the gap.
  strategy: { type: Recreate }
  selector:
    matchLabels: { app.kubernetes.io/name: bootwatch }
  template:
    metadata:
      labels: { app.kubernetes.io/name: bootwatch }
    spec:
      automountServiceAccountToken: false
      # The Service would otherwise set BOOTWATCH_* variables of its own.
      enableServiceLinks: false
      # The pause before SIGTERM, and the 28 seconds within which the server exits.
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: bootwatch }
      containers:
        - name: bootwatch
          image: registry.example.com/bootwatch:0.1.0
          args: [serve]
          ports:
            - { name: http, containerPort: 3000 }
          env:
            - { name: BOOTWATCH_PUBLIC_URL, value: 'https://bootwatch.example.com' }
            # The addresses of your ingress controller's pods.
            - { name: BOOTWATCH_TRUSTED_PROXIES, value: '' }
            # By name, so that a pod does not start without them, on a database or a secret of its own.
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef: { name: bootwatch, key: DATABASE_URL }
            - name: BOOTWATCH_AUTH_SECRET
              valueFrom:
                secretKeyRef: { name: bootwatch, key: BOOTWATCH_AUTH_SECRET }
          envFrom:
            - secretRef: { name: bootwatch }
          # /healthz answers during migrations and without the database, neither of which a restart would help.
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 10
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 10
            timeoutSeconds: 6
            failureThreshold: 3
          lifecycle:
            # Proxies keep sending for a moment after a pod has left the Service.
            preStop:
              exec: { command: [sleep, '10'] }
          resources:
            requests: { cpu: 250m, memory: 512Mi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
---
apiVersion: v1
kind: Service
metadata:
  name: bootwatch
  namespace: bootwatch
spec:
  selector: { app.kubernetes.io/name: bootwatch }
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: bootwatch
  namespace: bootwatch
spec:
  maxUnavailable: 1
  # With the database away no pod is ready, and that must not hold up a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: bootwatch }
