name: laurel

x-laurel: &laurel
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 45s
  ulimits: &ulimits
    nofile: { soft: 64000, hard: 64000 }
  networks: [default, database]
  volumes: ["files:/data"]
  depends_on:
    mongodb: { condition: service_healthy }
  # Those without a value are passed on from the shell or from .env.
  environment:
    LAUREL_MONGODB_URI: mongodb://mongodb:27017/laurel?replicaSet=laurel
    LAUREL_PUBLIC_URL:
    LAUREL_SMTP_URL:
    LAUREL_MAIL_FROM:
    LAUREL_TRUSTED_PROXIES:
    LAUREL_METRICS_TOKEN:
    LAUREL_RATE_LIMIT:
    LAUREL_LOG_LEVEL:
    LAUREL_CONSOLE_RESETS:
    LAUREL_WEBHOOKS_ALLOW_PRIVATE:

services:
  api:
    <<: *laurel
    command: [serve, --host, 0.0.0.0, --no-jobs]
    ports: ["127.0.0.1:8000:8000"]

  jobs:
    <<: *laurel
    command: [jobs, start]
    healthcheck: { disable: true }

  # It asks for no password, so it publishes no port and lives on a network of its own.
  mongodb:
    image: mongo:8.0
    command: [--replSet, laurel, --bind_ip_all, --setParameter, transactionLifetimeLimitSeconds=12]
    environment:
      # The image sets 0, with which MongoDB 8 crashes or refuses to start on Linux 6.19 and later (SERVER-121912).
      GLIBC_TUNABLES: glibc.pthread.rseq=1
    restart: unless-stopped
    stop_grace_period: 60s
    ulimits: *ulimits
    networks: [database]
    volumes: ["mongodb:/data/db"]
    healthcheck:
      # The first check also founds the replica set.
      test:
        - CMD
        - mongosh
        - --quiet
        - --eval
        - >-
          try { rs.status() }
          catch { rs.initiate({ _id: "laurel", members: [{ _id: 0, host: "mongodb:27017" }] }) };
          quit(db.hello().isWritablePrimary ? 0 : 1)
      interval: 10s
      timeout: 10s
      start_period: 60s

networks:
  database: { internal: true }

volumes:
  files:
  mongodb:
