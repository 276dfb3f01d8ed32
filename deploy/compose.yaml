# Copy example.env to .env, and put certificate.pem and key.pem in tls/. See docs/deployment.md.
name: lamina

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  cap_drop: [ALL]

x-lamina: &lamina
  <<: *service
  build: { context: .., dockerfile: deploy/Dockerfile }
  init: true
  env_file: .env
  environment:
    LAMINA_DATABASE_URL: postgresql://lamina:${DATABASE_PASSWORD:?}@postgres/lamina
    LAMINA_REDIS_URL: redis://:${REDIS_PASSWORD:?}@redis
  volumes:
    - data:/data
    - ${ARCHIVE_FOLDER:?}:/archive:ro
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }

services:
  nginx:
    <<: *service
    build: { context: .., dockerfile: deploy/Dockerfile.nginx }
    ports: ["443:8443"]
    volumes: ["./tls:/tls:ro"]
    depends_on:
      web: { condition: service_healthy, restart: true }

  web:
    <<: *lamina
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/healthz')"]
      start_period: 5m

  sweeper:
    <<: *lamina
    command: [sweep]

  intake:
    <<: *lamina
    command: [worker, --queues, intake]

  screening:
    <<: *lamina
    command: [worker, --queues, screening]

  # With a GPU, scale this to 0, or it takes trainings too.
  training:
    <<: *lamina
    command: [worker, --queues, "training,analysis"]

  gpu:
    <<: *lamina
    profiles: [gpu]
    command: [worker, --gpu, "0"]
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, device_ids: ["0"], capabilities: [gpu] }]

  postgres:
    <<: *service
    image: postgres:15
    user: postgres
    # A failed statement would be logged with its values.
    command: [postgres, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse, -c, max_connections=200]
    shm_size: 256m
    environment: { POSTGRES_USER: lamina, POSTGRES_PASSWORD: "${DATABASE_PASSWORD:?}" }
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, lamina]
      interval: 5s

  # It holds only nudges, so it saves nothing.
  redis:
    <<: *service
    image: redis:7
    user: redis
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?}"]

volumes:
  data:
  database:
