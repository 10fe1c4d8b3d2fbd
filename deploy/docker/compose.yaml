# docker compose -f deploy/docker/compose.yaml up -d. See docs/deploy.md.
name: cartal

x-confined: &confined
  build:
    context: ../..
    dockerfile: deploy/docker/Dockerfile
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

services:
  server:
    <<: *confined
    command:
      - serve
      - --workers=0
      - --bind=ipc:///run/cartal/workers.sock
      - --http=0.0.0.0:8080
      - --behind-proxy
      # The guards of docs/security.md. Tokens last 90 days.
      - --max-leases=200
      - --max-lease-ttl=86400
      - --rate-limit=100
      - --token-ttl=7776000
      - --allow-encoder=sentence-transformers/all-MiniLM-L6-v2
    # This machine only. For others, put a TLS proxy in front.
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["projects:/var/lib/cartal", "cache:/var/cache/cartal", "socket:/run/cartal"]
    healthcheck:
      test: [CMD, cartal, projects]
      interval: 10s
      start_period: 2m
    stop_grace_period: 1m

  worker:
    <<: *confined
    command: [worker, "--connect=ipc:///run/cartal/workers.sock", --memory=2048, --nice=10]
    volumes: ["cache:/var/cache/cartal", "socket:/run/cartal"]
    depends_on: [server]
    mem_limit: 3g

volumes:
  projects:
  cache:
  socket:
