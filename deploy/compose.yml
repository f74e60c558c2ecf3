# ocrd_network with our workers. DATA is the folder of the workspaces; every container sees it as /data.
name: ocrd-eval

x-ocrd: &ocrd
  image: ${IMAGE:-ocrd-eval}
  user: ${USER_ID:-1000}:${GROUP_ID:-1000}
  restart: unless-stopped
  volumes:
    - ${DATA:?set DATA to the folder of the workspaces}:/data
    - ${MODELS:-models}:/usr/local/share/ocrd-resources
  depends_on:
    rabbitmq: {condition: service_healthy}
    mongodb: {condition: service_healthy}

x-worker: &worker
  <<: *ocrd
  command: [worker, --queue, "amqp://ocrd:ocrd@rabbitmq:5672/", --database, "mongodb://mongodb:27017"]

services:
  rabbitmq:
    image: rabbitmq:3
    restart: unless-stopped
    hostname: rabbitmq
    environment: {RABBITMQ_DEFAULT_USER: ocrd, RABBITMQ_DEFAULT_PASS: ocrd}
    volumes: ["queue:/var/lib/rabbitmq"]
    healthcheck: {test: [CMD, rabbitmq-diagnostics, --quiet, check_port_connectivity], interval: 5s, retries: 30}
  mongodb:
    image: mongo:8
    restart: unless-stopped
    volumes: ["jobs:/data/db"]
    healthcheck: {test: [CMD, mongosh, --quiet, --eval, "db.runCommand({ping: 1})"], interval: 5s, retries: 30}
  server:
    <<: *ocrd
    command: [ocrd, network, processing-server, /etc/server.yml, --address, "server:8000"]
    configs: [{source: server, target: /etc/server.yml}]
    ports: ["127.0.0.1:8000:8000"] # the server has no authentication
  segment:
    <<: *worker
    entrypoint: [ocrd-eval-segment]
  recognize:
    <<: *worker
    entrypoint: [ocrd-eval-recognize]
    deploy: {replicas: 2}
  normalize:
    <<: *worker
    entrypoint: [ocrd-eval-normalize]
  evaluate:
    <<: *worker
    entrypoint: [ocrd-eval-evaluate]
  export:
    <<: *worker
    entrypoint: [ocrd-eval-export]
  report:
    <<: *worker
    entrypoint: [ocrd-eval-report]

configs:
  server:
    content: |
      process_queue: {address: rabbitmq, port: 5672, skip_deployment: true, credentials: {username: ocrd, password: ocrd}}
      database: {address: mongodb, port: 27017, skip_deployment: true}
      hosts: []
      use_tcp_mets: true

volumes: {queue: {}, jobs: {}, models: {}}
