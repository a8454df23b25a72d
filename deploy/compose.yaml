# Every part in a container of its own. See docs/deployment.md.
name: aaramse

x-environment: &environment
  DATABASE_URL_FILE: /run/secrets/database_url
  AARAMSE_BROKER_URL_FILE: /run/secrets/broker_url
  AARAMSE_SECRET_KEY_FILE: /run/secrets/secret_key

x-command: &command
  image: aaramse
  pull_policy: never
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Your own settings, such as AARAMSE_BASE_URL.
  env_file: [{path: aaramse.env, required: false}]
  environment: *environment
  secrets: [database_url, broker_url, secret_key]

x-part: &part
  <<: *command
  restart: unless-stopped
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_started}

x-calls-models: &calls-models
  <<: *part
  environment: &with-keys
    <<: *environment
    OPENAI_API_KEY_FILE: /run/secrets/openai_api_key
    ANTHROPIC_API_KEY_FILE: /run/secrets/anthropic_api_key
  secrets: [database_url, broker_url, secret_key, openai_api_key, anthropic_api_key]
  # Longer than a turn's default deadline.
  stop_grace_period: 140s

services:
  migrate:
    <<: *command
    build: {context: .., dockerfile: deploy/Dockerfile}
    pull_policy: build
    command: [migrate]
    environment:
      <<: *environment
      AARAMSE_OWNER_DATABASE_URL_FILE: /run/secrets/owner_database_url
    secrets: [database_url, broker_url, secret_key, owner_database_url]
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *calls-models
    command: [run, web, --host, 0.0.0.0]
    environment:
      <<: *with-keys
      AARAMSE_METRICS_TOKEN_FILE: /run/secrets/metrics_token
      AARAMSE_STOP_WITHIN_S: "130"
    secrets: [database_url, broker_url, secret_key, openai_api_key, anthropic_api_key, metrics_token]
    ports: ["127.0.0.1:8080:8080"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/readyz', timeout=4)"]
      interval: 10s
      start_period: 120s

  turns:
    <<: *calls-models
    command: [run, worker, --queues, turns]

  bulk:
    <<: *calls-models
    command: [run, worker, --queues, bulk]

  upkeep:
    <<: *part
    command: [run, worker, --queues, upkeep]

  beat:
    <<: *part
    command: [run, beat]

  signer:
    <<: *part
    command: [run, signer]
    volumes: ["signer:/var/lib/aaramse"]

  # The operator's commands: docker compose run --rm admin firm list
  admin:
    <<: *command
    profiles: [admin]
    environment:
      <<: *with-keys
      AARAMSE_OWNER_DATABASE_URL_FILE: /run/secrets/owner_database_url
      AARAMSE_BACKUP_DATABASE_URL_FILE: /run/secrets/backup_database_url
    secrets:
      [database_url, broker_url, secret_key, openai_api_key, anthropic_api_key, owner_database_url, backup_database_url]
    volumes: ["signer:/var/lib/aaramse"]
    depends_on:
      postgres: {condition: service_healthy}

  postgres:
    image: postgres:15-bookworm
    restart: unless-stopped
    # A statement or an error's detail could quote a row, so neither is logged.
    command: [-c, max_connections=200, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    shm_size: 256m
    environment:
      POSTGRES_PASSWORD_FILE: /run/secrets/postgres_password
      POSTGRES_INITDB_ARGS: --data-checksums
    secrets:
      - postgres_password
      - {source: roles, target: /docker-entrypoint-initdb.d/roles.sql}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # By TCP, which stays closed until the roles have been made.
      test: [CMD, pg_isready, -h, 127.0.0.1]
      interval: 2s
      retries: 60

  redis:
    image: redis:7-bookworm
    restart: unless-stopped
    command: [redis-server, /run/secrets/redis]
    secrets: [redis]

volumes:
  postgres:
  signer:

secrets:
  anthropic_api_key: {file: secrets/anthropic_api_key}
  backup_database_url: {file: secrets/backup_database_url}
  broker_url: {file: secrets/broker_url}
  database_url: {file: secrets/database_url}
  metrics_token: {file: secrets/metrics_token}
  openai_api_key: {file: secrets/openai_api_key}
  owner_database_url: {file: secrets/owner_database_url}
  postgres_password: {file: secrets/postgres_password}
  redis: {file: secrets/redis.conf}
  roles: {file: secrets/roles.sql}
  secret_key: {file: secrets/secret_key}
