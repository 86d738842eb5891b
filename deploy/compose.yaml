# See docs/deployment.md. Put the three required variables in deploy/.env.
name: salitrace

x-app: &app
  build: { context: .., dockerfile: deploy/Dockerfile }
  restart: unless-stopped
  init: true
  env_file: .env
  environment:
    SALITRACE_URL: https://${SALITRACE_HOST:?the site's host name}
    SALITRACE_SECRET: ${SALITRACE_SECRET:?50 or more random characters}
    DATABASE_URL: postgres://salitrace:${POSTGRES_PASSWORD:?random letters and digits}@postgres/salitrace
    SALITRACE_BROKER: redis://redis
    SALITRACE_ACCEL_PREFIX: /protected/
  volumes: ["media:/data/media"]

services:
  web:
    <<: *app
    depends_on:
      postgres: { condition: service_healthy }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"]
      interval: 10s
      start_period: 60s

  worker:
    <<: *app
    command: [worker]
    depends_on:
      web: { condition: service_healthy } # it migrates
      redis: { condition: service_started }

  postgres:
    image: postgres:15 # no newer than the image's pg_dump
    restart: unless-stopped
    command: [-c, max_connections=200]
    environment:
      POSTGRES_USER: salitrace
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, salitrace]
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped

  nginx:
    image: nginx:stable
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    environment:
      SALITRACE_HOST: ${SALITRACE_HOST}
      LISTEN_HTTP: "80"
      LISTEN_HTTPS: "443"
      WEB: web:8000
      MEDIA: /media
      CERTS: /certs
      ACCESS_LOG: /dev/stdout
    volumes:
      - ./nginx.conf.template:/etc/nginx/templates/default.conf.template:ro
      - ./certs:/certs:ro
      - media:/media:ro
    depends_on:
      web: { condition: service_healthy, restart: true }

volumes:
  media:
  postgres:
