# Workers listen on no port, so they have no probe: the server takes a job back from a silent one.
apiVersion: apps/v1
kind: Deployment
metadata: {name: worker}
spec:
  selector:
    matchLabels: {app: cartal-worker}
  template:
    metadata:
      labels: {app: cartal-worker}
    spec:
      containers:
        - name: worker
          image: cartal
          args:
            - worker
            - --connect=tcp://server:7733
            - --curve-key=/etc/cartal/worker.key
            - --server-key=/etc/cartal/server.key.pub
            - --threads=2
            - --memory=2048
          env:
            - name: CARTAL_TOKEN
              valueFrom:
                secretKeyRef: {name: worker-token, key: token}
          resources:
            requests: {cpu: "2", memory: 3Gi}
            limits: {cpu: "2", memory: 3Gi}
          volumeMounts:
            - {name: keys, mountPath: /etc/cartal, readOnly: true}
            - {name: cache, mountPath: /var/cache/cartal}
      volumes:
        - name: keys
          secret: {secretName: worker-keys, defaultMode: 0440}
        - name: cache
          emptyDir: {sizeLimit: 12Gi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: worker}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: worker}
  minReplicas: 1
  maxReplicas: 16
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
  behavior:
    # A worker that leaves takes its cached features with it.
    scaleDown: {stabilizationWindowSeconds: 900}
