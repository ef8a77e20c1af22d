# Manifests that are right, though a careless rule would take them for mistakes. The rows are as in mistakes.yaml.

# Application
- what: the sound manifest
  kind: Application
  outcome: synced
- what: sync options that are rare or restate a default
  kind: Application
  forProvider: {syncPolicy: {syncOptions: [Validate=true, CreateNamespace=false, Prune=confirm, PrunePropagationPolicy=orphan]}}
  outcome: synced
- what: blank settings for other tools
  kind: Application
  forProvider: {source: {helm: {}, kustomize: {}, directory: {recurse: true}}}
  outcome: synced
- what: an empty name beside the server, and an empty list of sources
  kind: Application
  forProvider: {destination: {name: ''}, sources: []}
  outcome: synced
- what: backoffs in seconds and with units
  kind: Application
  forProvider: {syncPolicy: {retry: {backoff: {duration: '5', maxDuration: 1m30s}}}}
  outcome: synced
- what: value files from a ref and from a build variable
  kind: Application
  forProvider:
    validate: false
    source: null
    sources:
      - {repoURL: '$git', path: app, helm: {valueFiles: [$values/a.yaml, $ARGOCD_APP_NAME/b.yaml]}}
      - {repoURL: '$git', ref: values}
  outcome: synced
- what: a propagation policy with a capital
  kind: Application
  forProvider: {deletePropagationPolicy: Background}
  outcome: synced
- what: references and selectors in place of values
  kind: Application
  forProvider: {source: {repoURL: null, repoURLSelector: {}}, destination: {server: null, nameRef: {name: edge}}}
  outcome: stored
- what: only a hydrator
  kind: Application
  forProvider: {source: null, sourceHydrator: {drySource: {repoURLRef: {name: a}}, syncSource: {targetBranch: live}}}
  outcome: stored
- what: an incomplete source that sources overrides
  kind: Application
  forProvider: {source: {path: null}, sources: [{repoURL: '$git', path: app}]}
  outcome: stored
- what: a source that is left to another writer
  kind: Application
  forProvider: {source: null, ignoreChanges: [source]}
  outcome: stored
- what: only observed, with nothing declared
  kind: Application
  forProvider: {project: null, source: null, destination: null}
  spec: {managementPolicies: [Observe]}
  outcome: stored
- what: paused, with nothing declared
  kind: Application
  forProvider: {source: null, destination: null}
  spec: {managementPolicies: []}
  outcome: stored

# ApplicationSet
- what: the sound manifest
  kind: ApplicationSet
  outcome: synced
- what: a Go template, with a templated sync option
  kind: ApplicationSet
  forProvider: {goTemplate: true, template: {metadata: {name: '$case-{{.stage}}'}, spec: {syncPolicy: {syncOptions: ['{{.option}}']}}}}
  outcome: synced
- what: Helm's own braces in values
  kind: ApplicationSet
  forProvider: {template: {spec: {source: {helm: {values: 'host: "{{ .Release.Name }}"'}}}}}
  outcome: synced
- what: every cluster, and a template that a patch completes
  kind: ApplicationSet
  forProvider: {generators: [{clusters: {}}], template: {spec: {source: null, destination: null}}, templatePatch: '{}'}
  outcome: stored
- what: only observed, with a templated project
  kind: ApplicationSet
  forProvider: {generators: null, template: {spec: {project: '{{team}}'}}}
  spec: {managementPolicies: [Observe]}
  outcome: stored

# Project
- what: a window in a time zone
  kind: Project
  forProvider: {syncWindows: [{kind: deny, schedule: '0 22 * * *', duration: 1h, clusters: ['*'], timeZone: Europe/Berlin}]}
  outcome: synced
- what: a policy without spaces
  kind: Project
  forProvider: {roles: [{name: ci, policies: ['p,proj:$case:ci,applications,action/*,$case/*,deny']}]}
  outcome: synced
- what: patterns and the core group
  kind: Project
  forProvider: {clusterResourceWhitelist: [{group: '*', kind: '*'}, {group: '', kind: Namespace}]}
  outcome: synced
- what: a destination for resources in no namespace
  kind: Project
  forProvider: {destinations: [{name: in-cluster, namespace: ''}]}
  outcome: synced
- what: only observed, with a window that Argo CD was given directly
  kind: Project
  forProvider: {syncWindows: [{kind: deny, schedule: '0 22 * * *', duration: 1h}]}
  spec: {managementPolicies: [Observe]}
  outcome: stored

# Cluster
- what: the sound manifest
  kind: Cluster
  outcome: synced
- what: looked up by its external name
  kind: Cluster
  forProvider: {server: null, config: null, name: in-cluster, labels: {team: shop}}
  outcome: stored
- what: looked up by its external name, with new credentials
  kind: Cluster
  forProvider: {server: null}
  spec: {managementPolicies: [Observe, Update]}
  outcome: stored
- what: an address from a kubeconfig
  kind: Cluster
  forProvider: {server: null, config: {kubeconfigSecretRef: {namespace: $name, name: $name-cluster, key: kubeconfig}}}
  outcome: stored

# Repository and the other kinds
- what: the sound manifest
  kind: Repository
  outcome: synced
- what: a user and a port in an SSH URL
  kind: Repository
  forProvider: {repo: 'ssh://git@$nobody/100%25.git'}
  outcome: stored
- what: an IPv6 host in an SSH URL
  kind: Repository
  forProvider: {repo: 'ssh://git@[::1]:2222/r.git'}
  outcome: stored
- what: a registry of charts
  kind: Repository
  forProvider: {project: null, repo: '$nobody/charts', type: helm, enableOCI: true}
  outcome: stored
- what: a user without a password in the URL
  kind: RepositoryCredentials
  forProvider: {url: 'https://ada@$nobody/$case/'}
  outcome: synced
- what: the sound manifest
  kind: RepositoryCertificate
  outcome: synced
- what: the sound manifest
  kind: GPGKey
  outcome: stored
- what: a renewal in other units than the expiry
  kind: Token
  forProvider: {expiresIn: 1d, renewBefore: 90m}
  outcome: synced
- what: a project from a selector
  kind: Token
  forProvider: {project: null, projectSelector: {}}
  outcome: stored
- what: a renewal beside an expiry of 0
  kind: AccountToken
  forProvider: {expiresIn: '0', renewBefore: 1h}
  outcome: stored
- what: an address with a scheme and a slash
  kind: ProviderConfig
  spec: {serverAddr: 'HTTPS://$proxy/'}
  outcome: stored
