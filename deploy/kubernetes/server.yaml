apiVersion: apps/v1
kind: Deployment
metadata: {name: server}
spec:
  # Servers hold no state, but a worker serves only the one that it reached.
  replicas: 1
  selector:
    matchLabels: {app: cartal-server}
  template:
    metadata:
      labels: {app: cartal-server}
    spec:
      containers:
        - name: server
          image: cartal
          args:
            - serve
            - --workers=0
            - --bind=tcp://0.0.0.0:7733
            - --curve-key=/etc/cartal/server.key
            - --curve-allow=/etc/cartal/worker.key.pub
            - --http=0.0.0.0:8080
            - --behind-proxy
            # The guards of docs/security.md. Tokens last 90 days.
            - --max-leases=200
            - --max-lease-ttl=86400
            - --rate-limit=100
            - --token-ttl=7776000
            - --allow-encoder=sentence-transformers/all-MiniLM-L6-v2
          env:
            - name: PASSWORD
              valueFrom:
                secretKeyRef: {name: redis, key: password}
            - {name: CARTAL_REDIS, value: "redis://:$(PASSWORD)@redis:6379"}
          ports:
            - {name: zeromq, containerPort: 7733}
            - {name: http, containerPort: 8080}
          # Not /healthz: a server whose Redis is full or away must stay in reach to say so, and
          # a restart would not mend that.
          readinessProbe:
            tcpSocket: {port: http}
          livenessProbe:
            tcpSocket: {port: http}
            initialDelaySeconds: 30
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 2Gi}
          volumeMounts:
            - {name: keys, mountPath: /etc/cartal, readOnly: true}
            - {name: scratch, mountPath: /var/lib/cartal, subPath: home}
            - {name: scratch, mountPath: /var/cache/cartal, subPath: cache}
            - {name: scratch, mountPath: /tmp, subPath: tmp}
      volumes:
        - name: keys
          secret: {secretName: server-keys, defaultMode: 0440}
        - name: scratch
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata: {name: server}
spec:
  selector: {app: cartal-server}
  ports:
    - {name: zeromq, port: 7733}
    - {name: http, port: 8080}
