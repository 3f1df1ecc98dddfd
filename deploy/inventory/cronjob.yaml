# Sends a cloud's list of instances to Bootwatch. There is no published image, so set both `image` fields.
# The list is made by an init container: when its command fails, even half way, nothing is sent.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: bootwatch-inventory
spec:
  schedule: '*/5 * * * *'
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 120
  jobTemplate:
    spec:
      activeDeadlineSeconds: 240
      backoffLimit: 1
      template:
        spec:
          restartPolicy: Never
          # For kubernetes-machines, set this to true and name a service account that may list machines.
          automountServiceAccountToken: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            seccompProfile: { type: RuntimeDefault }
          volumes:
            # A list can hold user data, so it stays in memory.
            - name: list
              emptyDir: { medium: Memory, sizeLimit: 256Mi }
          initContainers:
            - name: list
              # Must hold `sh` and the cloud's own command.
              image: registry.example.com/openstack-client
              command: [sh, -ec, 'openstack server list --limit -1 -f json >list.json']
              workingDir: /list
              env:
                - { name: HOME, value: /tmp }
                # By default gcloud leaves out a zone that it cannot reach, and exits with 0.
                - { name: CLOUDSDK_COMPUTE_ALLOW_PARTIAL_ERROR, value: 'false' }
              envFrom:
                - secretRef: { name: cloud-credentials }
              volumeMounts:
                - { name: list, mountPath: /list }
              securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          containers:
            - name: send
              # Built from deploy/Dockerfile.
              image: registry.example.com/bootwatch:0.1.0
              command: [sh, -ec, 'exec bootwatch import "$@" <list.json', sh]
              args:
                - openstack-servers
                - '-'
                - --subject
                - openstack-prod
                - --set
                - complete=true
                - --set
                - expectEverySeconds=300
                - --label
                - region=eu01
              workingDir: /list
              envFrom:
                # Holds BOOTWATCH_URL and BOOTWATCH_TOKEN.
                - secretRef: { name: bootwatch-ingest }
              volumeMounts:
                - { name: list, mountPath: /list, readOnly: true }
              securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
