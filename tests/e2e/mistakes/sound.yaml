# For each kind, the spec of a manifest without a mistake. $case is the name of the resource.
Application:
  forProvider: &application
    project: default
    source: {repoURL: '$git', path: app}
    destination: {server: '$in_cluster', namespace: $name}
ApplicationSet:
  forProvider:
    generators: [{list: {elements: []}}]
    template: {metadata: {name: '$case-{{stage}}'}, spec: *application}
Project:
  forProvider: {description: sound}
Cluster:
  forProvider:
    server: '$server'
    config:
      bearerTokenSecretRef: {namespace: $name, name: $name-cluster, key: token}
      tlsClientConfig: {caDataSecretRef: {namespace: $name, name: $name-cluster, key: ca.crt}}
Repository:
  forProvider: {repo: '$git', project: $case}
WriteRepository:
  forProvider:
    repo: '$git'
    project: $case
    username: robot
    passwordRef: &password {namespace: $name, name: $name, key: token}
RepositoryCredentials:
  forProvider: {url: 'https://$nobody/$case/', username: robot, passwordRef: *password}
WriteRepositoryCredentials:
  forProvider: {url: 'https://$nobody/$case/', username: robot, passwordRef: *password}
RepositoryCertificate:
  forProvider: {serverName: $case.test, certType: ssh, certSubType: ssh-ed25519, certData: '$ssh_key'}
GPGKey:
  forProvider: {keyData: $gpg_key}
Token:
  forProvider: {project: $name, role: ci}
  writeConnectionSecretToRef: {}
AccountToken:
  forProvider: {account: $name}
  writeConnectionSecretToRef: {}
ProviderConfig:
  serverAddr: '$proxy'
  insecure: true
  credentials: {source: Secret, secretRef: *password}
