# The team set-up: `docker compose up`. Settings go in a .env file beside this one; see docs/guide/team.md.

x-environment: &environment
  DATABASE_URL: postgres://triage@postgres:5432/triage
  PGPASSFILE: /secrets/pgpass
  REDIS_URL: redis://redis:6379/0
  TRIAGE_BASE_URL: ${TRIAGE_BASE_URL:-http://localhost:8000}
  TRIAGE_ALLOWED_HOSTS: ${TRIAGE_ALLOWED_HOSTS:-}
  TRIAGE_TRUSTED_PROXIES: ${TRIAGE_TRUSTED_PROXIES:-}
  TRIAGE_SECRET_KEY: ${TRIAGE_SECRET_KEY:-}
  TRIAGE_SOURCES: ${TRIAGE_SOURCES:-}
  TRIAGE_REQUIRE_SIGN_IN: ${TRIAGE_REQUIRE_SIGN_IN:-}
  TRIAGE_GITHUB_CLIENT_ID: ${TRIAGE_GITHUB_CLIENT_ID:-}
  TRIAGE_GITHUB_CLIENT_SECRET: ${TRIAGE_GITHUB_CLIENT_SECRET:-}
  TRIAGE_GITHUB_USERS: ${TRIAGE_GITHUB_USERS:-}
  TRIAGE_GITHUB_ORGS: ${TRIAGE_GITHUB_ORGS:-}
  TRIAGE_WEBHOOK_SECRET: ${TRIAGE_WEBHOOK_SECRET:-}
  TRIAGE_EMAIL_FROM: ${TRIAGE_EMAIL_FROM:-}
  GITHUB_TOKEN: ${GITHUB_TOKEN:-}
  GITHUB_API_URL: ${GITHUB_API_URL:-}
  GITHUB_SERVER_URL: ${GITHUB_SERVER_URL:-}
  EMAIL_URL: ${EMAIL_URL:-}
  # These have no value, so they are passed on only where they are set: to git and Python, empty is not unset.
  HTTPS_PROXY:
  HTTP_PROXY:
  NO_PROXY:
  https_proxy:
  http_proxy:
  no_proxy:
  REQUESTS_CA_BUNDLE:
  SSL_CERT_FILE:
  GIT_SSL_CAINFO:

x-app: &app
  build: .
  init: true
  environment: *environment
  volumes:
    - data:/data
    - secrets:/secrets:ro
  restart: unless-stopped
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

x-often: &often
  interval: 30s
  timeout: 20s
  start_period: 30s

services:
  web:
    <<: *app
    command: [doc-triage, up, --host, 0.0.0.0, --port, "8000"]
    ports: ["${TRIAGE_LISTEN:-127.0.0.1:8000}:8000"]
    healthcheck:
      <<: *often
      test: [CMD, env, no_proxy=127.0.0.1, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/healthz')"]

  worker:
    <<: *app
    command: [celery, -A, workers, worker, --queues, "github,git,analysis", --concurrency, "4", --hostname, worker@%h]
    healthcheck:
      <<: *often
      test: [CMD-SHELL, "celery -A workers inspect ping --timeout 10 --destination worker@$$(hostname)"]

  # A worker of their own, so that no backfill or clone delays a webhook or the digest.
  quick-worker:
    <<: *app
    command: [celery, -A, workers, worker, --queues, "quick,mail", --concurrency, "3", --hostname, quick@%h]
    healthcheck:
      <<: *often
      test: [CMD-SHELL, "celery -A workers inspect ping --timeout 10 --destination quick@$$(hostname)"]

  beat:
    <<: *app
    command: [celery, -A, workers, beat]
    healthcheck:
      <<: *often
      test: [CMD-SHELL, "find /data/last-tick -mmin -1 | grep -q ."]

  secrets:
    build: .
    command: [doc-triage, make_secrets, /secrets]
    volumes:
      - data:/data
      - secrets:/secrets

  migrate:
    <<: *app
    command: [doc-triage, migrate, --noinput]
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: triage
      POSTGRES_PASSWORD_FILE: /secrets/postgres-password
    volumes:
      - postgres:/var/lib/postgresql/data
      - secrets:/secrets:ro
    restart: unless-stopped
    depends_on:
      secrets: { condition: service_completed_successfully }
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, triage]
      interval: 5s
      retries: 20

  # It holds nothing that is worth keeping: the jobs are rows in PostgreSQL.
  redis:
    image: redis:7
    command: [redis-server, --port, "6379", --save, ""]
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, -p, "6379", ping]
      interval: 5s

volumes:
  data:
  postgres:
  secrets:
