# A server, a worker and Postgres on one machine. docs/reference/installing.md says how to start them.
name: countersign

x-countersign: &countersign
  build: { context: .., dockerfile: container/Dockerfile }
  environment:
    DATABASE_URL: postgres://countersign:${POSTGRES_PASSWORD:?Set it to a password of letters and digits}@postgres/countersign
  volumes:
    - ${PROJECT:?Set it to the absolute path of your project}:/project
  depends_on:
    postgres: { condition: service_healthy }
  # The sandbox creates namespaces and mounts a new /proc, which Docker refuses by default. It needs no capability.
  security_opt:
    - seccomp=unconfined
    - apparmor=unconfined
    - systempaths=unconfined
    - no-new-privileges=true
  cap_drop: [ALL]
  # After SIGTERM, runs in progress get a minute to finish. Any that is cut off is resumed at the next start.
  stop_grace_period: 90s
  restart: unless-stopped

services:
  serve:
    <<: *countersign
    command: [countersign, serve]
    ports: ["127.0.0.1:7420:7421"]

  # The server listens only on its container's loopback, which a published port cannot reach. This relays to it.
  relay:
    build: { context: .., dockerfile: container/Dockerfile }
    command: [socat, "TCP-LISTEN:7421,fork,reuseaddr", "TCP:127.0.0.1:7420"]
    network_mode: service:serve
    depends_on:
      serve: { condition: service_started, restart: true }
    cap_drop: [ALL]
    restart: unless-stopped

  worker:
    <<: *countersign
    command: [countersign, worker]

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: countersign
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=countersign]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  database:
