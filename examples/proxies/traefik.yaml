# Traefik's install configuration. The routes to Argo CD are in traefik-routes.yaml.
global:
  checkNewVersion: false
entryPoints:
  websecure:
    address: 0.0.0.0:443
    transport:
      respondingTimeouts:
        # Any other value ends every watch after that time.
        writeTimeout: 0s
providers:
  file:
    filename: /etc/proxy/traefik-routes.yaml
