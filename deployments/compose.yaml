# A team's Prefect server, MLflow server and worker. The ports open on the host's loopback only.
#   FEED=/path/to/feed docker compose -f deployments/compose.yaml up --build
x-undersong: &undersong
  image: undersong
  build: { context: .., dockerfile: deployments/Dockerfile }
  restart: unless-stopped

services:
  prefect:
    <<: *undersong
    command: prefect server start --host 0.0.0.0
    environment:
      PREFECT_HOME: /state
      PREFECT_SERVER_UI_API_URL: http://127.0.0.1:4200/api
    ports: ["127.0.0.1:4200:4200"]
    volumes: ["prefect:/state"]

  mlflow:
    <<: *undersong
    command: >-
      mlflow server --host 0.0.0.0 --allowed-hosts mlflow:5000,127.0.0.1:5000,localhost:5000
      --backend-store-uri sqlite:////state/mlflow.db --artifacts-destination /state/artifacts
    ports: ["127.0.0.1:5000:5000"]
    volumes: ["mlflow:/state"]

  worker:
    <<: *undersong
    command: prefect worker start --pool undersong --type process
    depends_on: [prefect, mlflow]
    environment:
      PREFECT_API_URL: http://prefect:4200/api
      MLFLOW_TRACKING_URI: http://mlflow:5000
      UNDERSONG_WEBHOOK_URL: ${UNDERSONG_WEBHOOK_URL:-}
    volumes: ["data:/data", "${FEED:?name the folder of the feed}:/data/feed:ro"]

volumes:
  data:
  mlflow:
  prefect:
