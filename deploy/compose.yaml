# One server on SQLite. With .env in the repository's root:
#   docker compose -f deploy/compose.yaml up -d --build
name: slashsheet

services:
  bot:
    build: {context: .., dockerfile: deploy/Dockerfile}
    image: slashsheet
    env_file: ../.env
    # These win over a .env that was written for running outside a container.
    environment:
      SLASHSHEET_HOME: /data
      SLASHSHEET_HOST: 0.0.0.0
      SLASHSHEET_PORT: "8080"
    ports: ["127.0.0.1:8080:8080"]
    # Children keep large scratch files in /tmp, so it is on disk.
    volumes: ["home:/data", "/tmp"]
    restart: unless-stopped
    # Longer than SLASHSHEET_DRAIN_SECONDS.
    stop_grace_period: 35s
    read_only: true
    tmpfs: ["/home/slashsheet:uid=10001,gid=10001"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  home:
