# docs/operations.md explains this. There are no default secrets: put POSTGRES_PASSWORD in .env.
# The web and worker processes make their keys in the `keys` volume, apart from the database.
name: jevweb

x-jevweb: &jevweb
  build: .
  restart: unless-stopped
  init: true
  # Longer than the longest deadline that a policy can set.
  stop_grace_period: 30s
  environment:
    DATABASE_URL: postgres://jevweb:${POSTGRES_PASSWORD:?Set it in .env, with letters and digits}@postgres:5432/jevweb
    REDIS_URL: redis://redis:6379
    JEVWEB_URL: ${JEVWEB_URL:-http://127.0.0.1:8000}
    JEVWEB_LOG_REQUESTS: "true"
  env_file:
    - {path: .env, required: false}
  volumes: [keys:/data]
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  web:
    <<: *jevweb
    command: [jevweb, serve, --host, 0.0.0.0, --port, "8000"]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s
      start_period: 60s

  worker:
    <<: *jevweb
    command: [jevweb, worker]
    healthcheck:
      test: [CMD, jevweb, worker, --check]
      interval: 60s
      start_period: 60s

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: jevweb
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, jevweb]
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    # It only carries messages. The work itself is in the database.
    command: [redis-server, --port, "6379", --save, ""]
    healthcheck:
      test: [CMD, redis-cli, -p, "6379", ping]
      interval: 5s

volumes:
  keys:
  database:
