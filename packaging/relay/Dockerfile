# Build from the top of the source tree: docker build -f packaging/relay/Dockerfile .
FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/towpath-relay \
 && /opt/towpath-relay/bin/pip install -r packaging/relay/requirements.txt -c packaging/constraints.txt \
 && /opt/towpath-relay/bin/pip install --no-deps .

FROM python:3.11-slim
COPY --from=build /opt/towpath-relay /opt/towpath-relay
RUN useradd --system --uid 10001 relay && install -d -o relay -m 700 /data
USER relay
ENV PATH=/opt/towpath-relay/bin:$PATH TOWPATH_RELAY_DATA=/data
VOLUME /data
EXPOSE 8080
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/healthz')"]
CMD ["towpath-relay", "serve", "--listen", "0.0.0.0:8080"]
