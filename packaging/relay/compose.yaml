# The relay behind Caddy, which gets and renews its certificate. See docs/relay.md.
name: towpath

services:
  relay:
    build:
      context: ../..
      dockerfile: packaging/relay/Dockerfile
    restart: unless-stopped
    environment:
      TOWPATH_RELAY_PUBLIC_URL: https://${RELAY_HOST:?Put RELAY_HOST=relay.example.org in .env}
      TOWPATH_RELAY_METRICS_TOKEN: ${RELAY_METRICS_TOKEN:-}
      TOWPATH_RELAY_SHARE_COPIES: ${RELAY_SHARE_COPIES:-false}
    cap_drop: [ALL]
    volumes:
      - relay:/data

  caddy:
    image: caddy:2
    restart: unless-stopped
    command: caddy reverse-proxy --from ${RELAY_HOST} --to relay:8080
    ports:
      - "80:80"
      - "443:443"
    volumes:
      - caddy:/data

volumes:
  relay:
  caddy:
