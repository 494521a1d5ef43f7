# A gateway, two workers and PostgreSQL. Add POSTGRES_PASSWORD (letters and digits) to .env, then:
#   docker compose --env-file .env -f deploy/compose.cluster.yaml up -d --build
# Across machines, the `home` volume must be one that all of them mount, such as NFS.
name: slashsheet-cluster

x-server: &server
  build: {context: .., dockerfile: deploy/Dockerfile}
  env_file: ../.env
  environment:
    SLASHSHEET_DATABASE_URL: postgresql://slashsheet:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}@postgres/slashsheet
    SLASHSHEET_HOME: /data
    SLASHSHEET_HOST: 0.0.0.0
    SLASHSHEET_PORT: "8080"
  # Children keep large scratch files in /tmp, so it is on disk.
  volumes: ["home:/data", "/tmp"]
  depends_on:
    postgres: {condition: service_healthy}
  restart: unless-stopped
  # Longer than SLASHSHEET_DRAIN_SECONDS.
  stop_grace_period: 35s
  read_only: true
  tmpfs: ["/home/slashsheet:uid=10001,gid=10001"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  gateway:
    <<: *server
    command: [serve, --role, gateway]
    ports: ["127.0.0.1:8080:8080"]

  worker:
    <<: *server
    command: [serve, --role, worker]
    deploy: {replicas: 2}

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: slashsheet
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}
    volumes: ["database:/var/lib/postgresql/data"]
    restart: unless-stopped
    healthcheck:
      # Over TCP, because while it sets itself up it already answers on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=slashsheet]
      interval: 2s
      retries: 30

volumes:
  home:
  database:
