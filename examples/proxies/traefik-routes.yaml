# Native gRPC through Traefik, to replicas of argocd-server that run with --insecure.
http:
  routers:
    argocd-grpc:
      rule: Header(`Content-Type`, `application/grpc`)
      middlewares: [next-replica]
      service: argocd-grpc
      tls: {}
  middlewares:
    next-replica:
      retry:
        attempts: 4
  services:
    argocd-grpc:
      loadBalancer:
        servers:
          - url: h2c://argocd-0.example.com:8080
          - url: h2c://argocd-1.example.com:8080
tls:
  stores:
    default:
      defaultCertificate:
        certFile: /etc/proxy/argocd.pem
        keyFile: /etc/proxy/argocd.pem
