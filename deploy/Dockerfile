# Build from the project's root: docker build -f deploy/Dockerfile .
FROM python:3.11-slim-bookworm
RUN apt-get update \
    && apt-get install -y --no-install-recommends ffmpeg postgresql-client \
    && rm -rf /var/lib/apt/lists/*
COPY deploy/requirements.txt /tmp/
RUN pip install --no-cache-dir -r /tmp/requirements.txt
COPY . /tmp/source
RUN pip install --no-cache-dir --no-deps /tmp/source \
    && rm -rf /tmp/source \
    && useradd --uid 1000 --create-home salitrace \
    && install -d -o salitrace /data /data/media
USER salitrace
ENV SALITRACE_DATA=/data PYTHONUNBUFFERED=1
ENTRYPOINT ["salitrace"]
CMD ["serve", "--host", "0.0.0.0", "--web-only"]
