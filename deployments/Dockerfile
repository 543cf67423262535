# Build from the repository's root: docker build -f deployments/Dockerfile -t undersong .
FROM python:3.11-slim
COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt /src \
    && rm -r /src \
    && useradd --create-home undersong \
    && install -d -o undersong /data /state
USER undersong
ENV DO_NOT_TRACK=1 MLFLOW_DISABLE_TELEMETRY=true PREFECT_SERVER_ANALYTICS_ENABLED=false
# Bake the English encoder in, so that a night needs no network.
RUN python -c "from undersong.embeddings.encoder import ENGLISH, SentenceEncoder; SentenceEncoder(ENGLISH)(['warm'])"
WORKDIR /data
CMD ["undersong", "--help"]
