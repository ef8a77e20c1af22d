# Resources as the Go provider leaves them. Each also gets its finalizer, its usage and its connection Secret.
kind: Cluster
metadata:
  annotations:
    crossplane.io/external-name: $name-edge
    crossplane.io/external-create-pending: "2025-03-04T05:06:07Z"
    crossplane.io/external-create-succeeded: "2025-03-04T05:06:08Z"
spec:
  forProvider:
    name: $name-edge
    server: $server
    config:
      kubeconfigSecretRef: {namespace: $name, name: $name-cluster, key: kubeconfig}
      tlsClientConfig: {insecure: false, caData: $ca}
status:
  atProvider:
    connectionState: {applicationsCount: 1, connectionState: {status: Successful, message: ""}}
    kubeconfig: {secret: {resourceVersion: "1"}}
  conditions:
    - {type: Ready, status: "True", reason: Available, lastTransitionTime: "2025-03-04T05:06:09Z"}
    - {type: Synced, status: "True", reason: ReconcileSuccess, lastTransitionTime: "2025-03-04T05:06:08Z"}
---
kind: Repository
metadata:
  annotations:
    crossplane.io/external-name: $repo
    crossplane.io/external-create-pending: "2025-03-04T05:06:07Z"
    crossplane.io/external-create-succeeded: "2025-03-04T05:06:08Z"
spec:
  forProvider:
    repo: $repo
    username: ci
    passwordRef: {namespace: $name, name: repository, key: password}
    type: git
    insecure: false
    enableLfs: false
    enableOCI: false
    inheritedCreds: false
status:
  atProvider:
    connectionState: {status: Successful}
    password: {secret: {resourceVersion: "1"}}
  conditions:
    - {type: Ready, status: "True", reason: Available, lastTransitionTime: "2025-03-04T05:06:09Z"}
    - {type: Synced, status: "True", reason: ReconcileSuccess, lastTransitionTime: "2025-03-04T05:06:08Z"}
---
kind: Project
metadata:
  annotations:
    crossplane.io/external-name: $name
    crossplane.io/external-create-pending: "2025-03-04T05:06:07Z"
    crossplane.io/external-create-succeeded: "2025-03-04T05:06:08Z"
spec:
  forProvider:
    description: ""
    sourceRepos: [$repo]
    sourceReposRefs: [{name: $name}]
    destinations: [{server: $server, namespace: "*"}]
    roles: [{name: ci, policies: ["p, proj:$name:ci, applications, get, $name/*, allow"]}]
status:
  atProvider:
    jwtTokensByRole: {ci: {items: [{iat: 1741064768, id: renewed}]}}
  conditions:
    - {type: Ready, status: "True", reason: Available, lastTransitionTime: "2025-03-04T05:06:09Z"}
    - {type: Synced, status: "True", reason: ReconcileSuccess, lastTransitionTime: "2025-03-04T05:06:08Z"}
---
# The Go provider was killed before it could record this create.
kind: Project
metadata:
  name: $name-interrupted
  annotations:
    crossplane.io/external-name: $name-interrupted
    crossplane.io/external-create-pending: "2025-03-04T05:06:07Z"
spec:
  forProvider: {}
---
kind: Application
metadata:
  annotations:
    crossplane.io/external-name: $name
    crossplane.io/external-create-pending: "2025-03-04T05:06:07Z"
    crossplane.io/external-create-succeeded: "2025-03-04T05:06:08Z"
spec:
  forProvider:
    project: $name
    destination: {server: $server, serverRef: {name: $name}, namespace: $name}
    source: {repoURL: $repo, path: app}
    syncPolicy: {automated: {prune: true}}
status:
  atProvider:
    health: {status: Healthy}
  conditions:
    - {type: Ready, status: "True", reason: Available, lastTransitionTime: "2025-03-04T05:06:09Z"}
    - {type: Synced, status: "True", reason: ReconcileSuccess, lastTransitionTime: "2025-03-04T05:06:08Z"}
---
kind: ApplicationSet
metadata:
  annotations:
    crossplane.io/external-name: $name
    crossplane.io/external-create-pending: "2025-03-04T05:06:07Z"
    crossplane.io/external-create-succeeded: "2025-03-04T05:06:08Z"
spec:
  forProvider:
    generators: [{list: {elements: []}}]
    template:
      metadata: {name: $name-generated}
      spec:
        project: $name
        destination: {name: $name-edge, nameRef: {name: $name}}
        source: {repoURL: $repo, path: app}
status:
  atProvider: {}
  conditions:
    - {type: Ready, status: "True", reason: Available, lastTransitionTime: "2025-03-04T05:06:09Z"}
    - {type: Synced, status: "True", reason: ReconcileSuccess, lastTransitionTime: "2025-03-04T05:06:08Z"}
---
kind: Token
metadata:
  name: $name-renewed
  annotations:
    crossplane.io/external-name: renewed
    crossplane.io/external-create-pending: "2025-03-04T05:06:07Z"
    crossplane.io/external-create-succeeded: "2025-03-04T05:06:08Z"
spec:
  writeConnectionSecretToRef: {namespace: $name, name: renewed}
  forProvider: {project: $name, projectRef: {name: $name}, role: ci, id: renewed, expiresIn: 2d}
status:
  atProvider: {id: renewed, iat: 1741064768, exp: 1741237568}
  conditions:
    - {type: Ready, status: "True", reason: Available, lastTransitionTime: "2025-03-04T05:06:09Z"}
    - {type: Synced, status: "True", reason: ReconcileSuccess, lastTransitionTime: "2025-03-04T05:06:08Z"}
---
kind: Token
metadata:
  name: $name-unpublished
  annotations:
    crossplane.io/external-name: unpublished
    crossplane.io/external-create-pending: "2025-03-04T05:06:07Z"
    crossplane.io/external-create-succeeded: "2025-03-04T05:06:08Z"
spec:
  writeConnectionSecretToRef: {namespace: $name, name: unpublished}
  forProvider: {project: $name, role: ci, id: unpublished}
status:
  atProvider: {id: unpublished, iat: 1741064768, exp: 0}
  conditions:
    - {type: Ready, status: "True", reason: Available, lastTransitionTime: "2025-03-04T05:06:09Z"}
    - {type: Synced, status: "True", reason: ReconcileSuccess, lastTransitionTime: "2025-03-04T05:06:08Z"}
---
kind: Token
metadata:
  name: $name-secretless
  annotations:
    crossplane.io/external-name: $made_up_id
    crossplane.io/external-create-pending: "2025-03-04T05:06:07Z"
    crossplane.io/external-create-succeeded: "2025-03-04T05:06:08Z"
spec:
  forProvider: {project: $name, role: ci, id: $made_up_id}
status:
  atProvider: {id: $made_up_id, iat: 1741064768, exp: 0}
  conditions:
    - {type: Ready, status: "True", reason: Available, lastTransitionTime: "2025-03-04T05:06:09Z"}
    - {type: Synced, status: "True", reason: ReconcileSuccess, lastTransitionTime: "2025-03-04T05:06:08Z"}
