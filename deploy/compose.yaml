# With BOTSIM_WEB_TOKEN and POSTGRES_PASSWORD set: docker compose -f deploy/compose.yaml up --build
name: botsim

services:
  web:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args:
        MODELS: ${BOTSIM_MODELS:-no}
    command: ["--config", "/etc/botsim/web.toml"]
    environment:
      BOTSIM_WEB_TOKEN: ${BOTSIM_WEB_TOKEN:?Set it to a secret of 16 characters or more}
      DATABASE_URL: postgresql://botsim@database/botsim
      # Apart from the address, a password needs no escaping.
      PGPASSWORD: ${POSTGRES_PASSWORD:?Set it to a password for the database}
    ports:
      - "127.0.0.1:8501:8501"
    volumes:
      - data:/data
      - ./web.toml:/etc/botsim/web.toml:ro
    read_only: true
    tmpfs:
      - /tmp
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    init: true
    restart: unless-stopped
    stop_grace_period: 30s
    depends_on:
      database:
        condition: service_healthy

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: botsim
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it to a password for the database}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # While it first sets itself up, the server listens on a socket only.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "botsim"]
      interval: 3s
      retries: 20
    restart: unless-stopped

volumes:
  data:
  database:
