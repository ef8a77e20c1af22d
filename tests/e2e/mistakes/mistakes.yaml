# Everyday mistakes. Each row changes its kind's manifest in sound.yaml; case.rs explains the fields.

# Application
- what: no source
  kind: Application
  forProvider: {source: null}
  outcome: {atApply: 'source is missing; say what to deploy'}
- what: a destination with only a namespace
  kind: Application
  forProvider: {destination: {server: null}}
  outcome: {atApply: 'destination names no cluster; set its server or its name'}
- what: no destination
  kind: Application
  forProvider: {destination: null}
  outcome: {atApply: 'destination names no cluster'}
- what: a destination by server and by name
  kind: Application
  forProvider: {destination: {name: in-cluster}}
  outcome: {atApply: 'both by server and by name; remove one'}
- what: a destination by server and by a reference to a name
  kind: Application
  forProvider: {destination: {nameRef: {name: edge}}}
  outcome: {atApply: 'both by server and by name'}
- what: a source without a repository
  kind: Application
  forProvider: {source: {repoURL: null}}
  outcome: {atApply: 'source.repoURL is missing'}
- what: no path for the root of the repository
  kind: Application
  forProvider: {source: {path: null}}
  outcome: {atApply: 'with path: . for the repository'}
- what: a chart without a version
  kind: Application
  forProvider: {source: {path: null, chart: web}}
  outcome: {atApply: 'source.targetRevision is missing; set it to the chart'}
- what: a chart without a version among several sources
  kind: Application
  forProvider: {source: null, sources: [{repoURL: '$git', ref: values}, {repoURL: '$git', chart: web}]}
  outcome: {atApply: 'sources[1].targetRevision is missing'}
- what: a source of values without its ref
  kind: Application
  forProvider: {source: null, sources: [{repoURL: '$git', path: app}, {repoURL: '$git'}]}
  outcome: {atApply: 'sources[1] says nothing to deploy; set its path or chart or ref'}
- what: two sources of one name
  kind: Application
  forProvider: {source: null, sources: [{repoURL: '$git', path: app, name: a}, {repoURL: '$git', ref: b, name: a}]}
  outcome: {atApply: 'sources[1].name is "a"; an earlier source has that name'}
- what: settings for Helm and for Kustomize
  kind: Application
  forProvider: {source: {helm: {releaseName: web}, kustomize: {namePrefix: dev-}}}
  outcome: {atApply: 'source has settings for several tools; keep one'}
- what: a hydrator without a branch to deploy from
  kind: Application
  forProvider: {source: null, sourceHydrator: {drySource: {repoURL: '$git', path: app}, syncSource: {path: out}}}
  outcome: {atApply: 'sourceHydrator.syncSource.targetBranch is missing'}
- what: a hydrator without a repository
  kind: Application
  forProvider: {source: null, sourceHydrator: {drySource: {path: app}, syncSource: {path: out, targetBranch: live}}}
  outcome: {atApply: 'sourceHydrator.drySource.repoURL is missing'}
- what: a propagation policy that only Kubernetes has
  kind: Application
  forProvider: {deletePropagationPolicy: orphan}
  outcome: {atApply: 'deletePropagationPolicy is "orphan"; write foreground or background'}
- what: a namespace in capitals
  kind: Application
  forProvider: {appNamespace: Apps}
  outcome: {atApply: 'appNamespace is "Apps"; use lower-case letters'}
- what: a misspelt path to ignore
  kind: Application
  forProvider: {ignoreChanges: [source.hlem]}
  outcome: {beforeWrite: 'source.hlem'}
- what: a reference to a Project that is not there
  kind: Application
  forProvider: {project: null, projectRef: {name: absent}}
  outcome: {beforeWrite: 'does not exist'}
- what: a misspelt sync option
  kind: Application
  forProvider: {syncPolicy: {syncOptions: [CreateNamspace=true]}}
  outcome: {warning: '"CreateNamspace=true", which Argo CD ignores; write CreateNamespace=true'}
- what: a sync option whose value has a capital
  kind: Application
  forProvider: {syncPolicy: {syncOptions: [ServerSideApply=True]}}
  outcome: {warning: 'write ServerSideApply=true'}
- what: a sync option without a value
  kind: Application
  forProvider: {syncPolicy: {syncOptions: [PruneLast]}}
  outcome: {warning: 'write PruneLast=true or PruneLast=false'}
- what: a sync option that only a resource can have
  kind: Application
  forProvider: {syncPolicy: {syncOptions: [Force=true]}}
  outcome: {warning: 'annotation argocd.argoproj.io/sync-options'}
- what: both source and sources
  kind: Application
  forProvider: {sources: [{repoURL: '$git', path: app}]}
  outcome: {warning: 'source is ignored, because sources wins'}
- what: Helm values both as text and as an object
  kind: Application
  forProvider: {validate: false, source: {helm: {values: 'a: 1', valuesObject: {b: 2}}}}
  outcome: {warning: 'source.helm.values is ignored, because source.helm.valuesObject wins'}
- what: a chart beside a path
  kind: Application
  forProvider: {validate: false, source: {repoURL: 'http://$nobody', chart: web, targetRevision: 1.0.0}}
  outcome: {warning: 'source.path is ignored, because source.chart wins'}
- what: two tools, where Argo CD is told not to validate
  kind: Application
  forProvider: {validate: false, source: {helm: {releaseName: web}, directory: {recurse: true}}}
  outcome: {warning: 'source has helm and directory'}
- what: a value file from a source that has no ref
  kind: Application
  forProvider: {validate: false, source: {helm: {valueFiles: [$values/prod.yaml]}}}
  outcome: {warning: 'give an item of sources ref: values'}
- what: labels for a namespace that Argo CD does not create
  kind: Application
  forProvider: {syncPolicy: {managedNamespaceMetadata: {labels: {team: shop}}}}
  outcome: {warning: 'add CreateNamespace=true to syncPolicy.syncOptions'}
- what: a namespace to create, but none named
  kind: Application
  forProvider: {destination: {namespace: null}, syncPolicy: {syncOptions: [CreateNamespace=true]}}
  outcome: {warning: 'set destination.namespace'}
- what: a backoff in words
  kind: Application
  forProvider: {syncPolicy: {retry: {limit: 3, backoff: {duration: 5 seconds}}}}
  outcome: {warning: 'syncPolicy.retry.backoff.duration is "5 seconds"'}
- what: a dotted path for a JSON pointer
  kind: Application
  forProvider: {ignoreDifferences: [{group: apps, kind: Deployment, jsonPointers: [spec.replicas]}]}
  outcome: {warning: 'ignoreDifferences[0].jsonPointers[0] is "spec.replicas"'}
- what: a project that does not exist
  kind: Application
  forProvider: {project: absent}
  outcome: {byArgoCd: 'absent'}
- what: a misspelt path
  kind: Application
  forProvider: {source: {path: ap}}
  outcome: {byArgoCd: 'ap: app path does not exist'}
- what: a cluster that is not registered
  kind: Application
  forProvider: {destination: {server: null, name: $case}}
  outcome: {byArgoCd: 'there are no clusters with this name'}

# ApplicationSet
- what: a templated project
  kind: ApplicationSet
  forProvider: {template: {spec: {project: '{{team}}'}}}
  outcome: {atApply: 'Argo CD''s API refuses a set whose project is templated. Name one project, or have a Composition make the ApplicationSet as a Kubernetes object instead'}
- what: no generators
  kind: ApplicationSet
  forProvider: {generators: null}
  outcome: {atApply: 'generators is missing; add one'}
- what: a generator whose kind was left empty
  kind: ApplicationSet
  forProvider: {generators: [{}]}
  outcome: {atApply: 'generators[0] is of no kind'}
- what: a Git generator that looks for nothing
  kind: ApplicationSet
  forProvider: {generators: [{git: {repoURL: '$git', revision: HEAD}}]}
  outcome: {atApply: 'generators[0].git looks for nothing; list its directories or its files'}
- what: a matrix of three
  kind: ApplicationSet
  forProvider: {generators: [{matrix: {generators: [{list: {elements: []}}, {list: {elements: []}}, {list: {elements: []}}]}}]}
  outcome: {atApply: 'generators[0].matrix needs exactly two generators'}
- what: a merge without keys
  kind: ApplicationSet
  forProvider: {generators: [{merge: {generators: [{list: {elements: []}}, {list: {elements: []}}]}}]}
  outcome: {atApply: 'generators[0].merge has nothing to merge'}
- what: a policy in another spelling
  kind: ApplicationSet
  forProvider: {syncPolicy: {applicationsSync: CreateOnly}}
  outcome: {atApply: 'applicationsSync is "CreateOnly"; write create-only'}
- what: a Go template without goTemplate
  kind: ApplicationSet
  forProvider: {template: {metadata: {name: '$case-{{ .stage }}'}}}
  outcome: {warning: 'template.metadata.name is a Go template, which Argo CD will not fill in; set goTemplate: true'}
- what: a misspelt sync option in the template
  kind: ApplicationSet
  forProvider: {template: {spec: {syncPolicy: {syncOptions: [createNamespace=true]}}}}
  outcome: {warning: 'template.spec.syncPolicy.syncOptions[0] is'}
- what: steps without their strategy
  kind: ApplicationSet
  forProvider: {strategy: {rollingSync: {steps: [{maxUpdate: 1}]}}}
  outcome: {warning: 'set strategy.type to RollingSync'}
- what: the name of a Deployment's strategy
  kind: ApplicationSet
  forProvider: {strategy: {type: RollingUpdate}}
  outcome: {warning: 'write RollingSync or AllAtOnce'}
- what: a Git generator for both files and directories
  kind: ApplicationSet
  forProvider: {generators: [{git: {repoURL: '$git', revision: HEAD, files: [{path: a.json}], directories: [{path: b}]}}]}
  outcome: {warning: 'generators[0].git.files is ignored'}

# Project
- what: a window's kind with a capital
  kind: Project
  forProvider: {syncWindows: [{kind: Deny, schedule: '0 22 * * *', duration: 1h, clusters: ['*']}]}
  outcome: {atApply: 'syncWindows[0].kind is "Deny"; write allow or deny'}
- what: a schedule with seconds
  kind: Project
  forProvider: {syncWindows: [{kind: deny, schedule: '0 0 22 * * *', duration: 1h, clusters: ['*']}]}
  outcome: {atApply: 'syncWindows[0].schedule is "0 0 22 * * *"; write five fields'}
- what: a window without a schedule
  kind: Project
  forProvider: {syncWindows: [{kind: deny, duration: 1h, clusters: ['*']}]}
  outcome: {atApply: 'syncWindows[0].schedule is ""; write five fields'}
- what: hours that reach past midnight
  kind: Project
  forProvider: {syncWindows: [{kind: deny, schedule: '0 22-6 * * *', duration: 1h, clusters: ['*']}]}
  outcome: {atApply: 'is "0 22-6 * * *"; a range cannot wrap around'}
- what: a duration in days
  kind: Project
  forProvider: {syncWindows: [{kind: deny, schedule: '0 22 * * *', duration: 2d, clusters: ['*']}]}
  outcome: {atApply: 'syncWindows[0].duration is "2d"; write it in h, m or s'}
- what: a window that applies to nothing
  kind: Project
  forProvider: {syncWindows: [{kind: deny, schedule: '0 22 * * *', duration: 1h}]}
  outcome: {atApply: 'syncWindows[0] applies to nothing'}
- what: a role with a space in its name
  kind: Project
  forProvider: {roles: [{name: read only}]}
  outcome: {atApply: 'roles[0].name is "read only"; use letters and digits'}
- what: a role listed twice
  kind: Project
  forProvider: {roles: [{name: ci}, {name: dev}, {name: ci}]}
  outcome: {atApply: 'roles[2].name is "ci"; an earlier role has that name'}
- what: a policy without its effect
  kind: Project
  forProvider: {roles: [{name: ci, policies: ['p, proj:$case:ci, applications, get, $case/*']}]}
  outcome: {atApply: 'write six parts'}
- what: a policy copied from another role
  kind: Project
  forProvider: {roles: [{name: dev}, {name: ci, policies: ['p, proj:$case:dev, applications, get, $case/*, allow']}]}
  outcome: {atApply: 'roles[1].policies[0] is'}
- what: a repository listed twice
  kind: Project
  forProvider: {sourceRepos: ['$git', '$git']}
  outcome: {atApply: 'sourceRepos[1] repeats an earlier item'}
- what: policies without Observe
  kind: Project
  spec: {managementPolicies: [Create, Update]}
  outcome: {atApply: 'managementPolicies lacks Observe'}
- what: a star among other policies
  kind: Project
  spec: {managementPolicies: ['*', Observe]}
  outcome: {atApply: 'write "*" alone'}
- what: Delete and Update without Create
  kind: Project
  spec: {managementPolicies: [Observe, Update, Delete]}
  outcome: {atApply: 'add Create, or remove Delete'}
- what: a misspelt kind of config
  kind: Project
  only: Namespaced
  spec: {providerConfigRef: {kind: providerconfig}}
  outcome: {atApply: 'providerConfigRef.kind is "providerconfig"; write ProviderConfig or ClusterProviderConfig'}
- what: a misspelt time zone
  kind: Project
  forProvider: {syncWindows: [{kind: deny, schedule: '0 22 * * *', duration: 1h, clusters: ['*'], timeZone: Europe/Berln}]}
  outcome: {beforeWrite: 'syncWindows[0].timeZone is "Europe/Berln", which Argo CD would replace with UTC; write Europe/Berlin'}
- what: a time zone in lower case
  kind: Project
  forProvider: {syncWindows: [{kind: deny, schedule: '0 22 * * *', duration: 1h, clusters: ['*'], timeZone: america/new_york}]}
  outcome: {beforeWrite: 'write America/New_York'}
- what: an offset for a time zone
  kind: Project
  forProvider: {syncWindows: [{kind: deny, schedule: '0 22 * * *', duration: 1h, clusters: ['*'], timeZone: '+02:00'}]}
  outcome: {beforeWrite: 'write a name from the IANA time zone database'}
- what: an external name in capitals
  kind: Project
  metadata: {annotations: {crossplane.io/external-name: Shop}}
  outcome: {beforeWrite: 'use at most 253 lower-case letters'}
- what: a config that is not there
  kind: Project
  spec: {providerConfigRef: {name: absent}}
  outcome: {beforeWrite: 'absent'}
- what: a window of no length
  kind: Project
  forProvider: {syncWindows: [{kind: deny, schedule: '0 22 * * *', duration: 0h, clusters: ['*']}]}
  outcome: {warning: 'so the window never opens'}
- what: a destination without a cluster
  kind: Project
  forProvider: {destinations: [{namespace: shop}]}
  outcome: {warning: 'destinations[0] matches no cluster'}
- what: a destination without a namespace
  kind: Project
  forProvider: {destinations: [{server: '*'}]}
  outcome: {warning: 'destinations[0] matches no namespace'}
- what: an apiVersion for a group
  kind: Project
  forProvider: {namespaceResourceBlacklist: [{group: apps/v1, kind: DaemonSet}]}
  outcome: {warning: 'namespaceResourceBlacklist[0].group is "apps/v1", which matches no resource; write "apps"'}
- what: a plural for a kind
  kind: Project
  forProvider: {clusterResourceWhitelist: [{group: '', kind: namespaces}]}
  outcome: {warning: 'clusterResourceWhitelist[0].kind is "namespaces"'}
- what: a policy copied from another project
  kind: Project
  forProvider: {roles: [{name: ci, policies: ['p, proj:shop:ci, applications, get, shop/*, allow']}]}
  outcome: {byArgoCd: 'policy subject must be'}
- what: an action that Argo CD does not have
  kind: Project
  forProvider: {roles: [{name: ci, policies: ['p, proj:$case:ci, applications, list, $case/*, allow']}]}
  outcome: {byArgoCd: 'invalid action ''list'''}

# Cluster
- what: credentials without an address
  kind: Cluster
  forProvider: {server: null}
  outcome: {atApply: 'server is missing; set it or config.kubeconfigSecretRef'}
- what: an authority beside insecure
  kind: Cluster
  forProvider: {config: {tlsClientConfig: {insecure: true}}}
  outcome: {atApply: 'config.tlsClientConfig has both insecure: true and a certificate authority'}
- what: only a name, which no cluster has
  kind: Cluster
  forProvider: {server: null, config: null, name: edge}
  outcome: {beforeWrite: 'set server or config.kubeconfigSecretRef'}
- what: a misspelt key of a Secret
  kind: Cluster
  forProvider: {config: {bearerTokenSecretRef: {key: Token}}}
  outcome: {beforeWrite: 'has no key "Token"'}
- what: a client certificate without its key
  kind: Cluster
  forProvider: {config: {tlsClientConfig: {certDataSecretRef: {namespace: $name, name: $name-cluster, key: ca.crt}}}}
  outcome: {warning: 'is not used without config.tlsClientConfig.keyDataSecretRef'}
- what: overrides of no kubeconfig
  kind: Cluster
  forProvider: {config: {kubeconfigOverrides: {tlsServerName: kubernetes}}}
  outcome: {atApply: 'config.kubeconfigOverrides needs config.kubeconfigSecretRef'}
- what: an account beside a command
  kind: Cluster
  forProvider: {config: {serviceAccount: {name: a}, execProviderConfig: {command: echo}}}
  outcome: {atApply: 'config.serviceAccount is set beside awsAuthConfig or execProviderConfig'}
- what: an account with nothing to make it with
  kind: Cluster
  forProvider: {config: {serviceAccount: {name: a}, bearerTokenSecretRef: null}}
  outcome: {atApply: 'config.serviceAccount needs a login'}
- what: tokens that are too short for Kubernetes
  kind: Cluster
  forProvider: {config: {serviceAccount: {tokenLifetime: 5m}}}
  outcome: {beforeWrite: 'tokenLifetime is under 10m'}
- what: a path in an account's name
  kind: Cluster
  forProvider: {config: {serviceAccount: {name: ../secrets/a}}}
  outcome: {beforeWrite: 'config.serviceAccount.name is "../secrets/a"'}
- what: a wrong port
  kind: Cluster
  forProvider: {server: 'https://$nobody'}
  outcome: {byArgoCd: 'connection refused'}

# Repository and WriteRepository
- what: an empty URL
  kind: Repository
  forProvider: {repo: ''}
  outcome: {atApply: 'repo is empty'}
- what: a percent sign in a URL
  kind: Repository
  forProvider: {repo: 'http://$nobody/100%.git'}
  outcome: {atApply: 'write a percent sign as %25'}
- what: the two forms of an SSH URL mixed
  kind: Repository
  forProvider: {repo: 'ssh://git@localhost:shop/web.git'}
  outcome: {atApply: 'write ssh://git@host/path or git@host:path'}
- what: the host's name for a type
  kind: Repository
  forProvider: {project: null, type: github}
  outcome: {atApply: 'type is "github"; write git, helm or oci'}
- what: a scheme before a registry of charts
  kind: Repository
  forProvider: {project: null, repo: 'oci://$nobody/charts', type: helm, enableOCI: true}
  outcome: {atApply: 'repo has a scheme, which Argo CD refuses with enableOCI'}
- what: an empty URL to push to
  kind: WriteRepository
  forProvider: {repo: ' '}
  outcome: {atApply: 'repo is empty'}
- what: a Secret that is not there
  kind: Repository
  forProvider: {passwordRef: {namespace: $name, name: absent, key: password}}
  outcome: {beforeWrite: 'passwordRef'}
- what: a type with a capital, in a project
  kind: Repository
  forProvider: {type: Git}
  outcome: {warning: 'type is "Git", which Argo CD does not know'}
- what: an SSH key for an HTTP URL
  kind: Repository
  forProvider: {repo: 'http://$nobody/r.git', sshPrivateKeyRef: {namespace: $name, name: $name, key: token}}
  outcome: {warning: 'sshPrivateKeyRef is not used over HTTP'}
- what: a password in the URL
  kind: Repository
  forProvider: {repo: 'http://ada:secret@$nobody/r.git'}
  outcome: {warning: 'repo holds a password'}
- what: a GitHub App's key without its ID
  kind: Repository
  forProvider: {githubAppPrivateKeyRef: {namespace: $name, name: $name, key: token}}
  outcome: {warning: 'githubAppPrivateKeyRef is not used without githubAppID'}
- what: a repository that does not answer
  kind: Repository
  forProvider: {project: null, repo: 'http://$nobody/r.git'}
  outcome: {byArgoCd: 'connection refused'}
- what: nothing to push with
  kind: WriteRepository
  forProvider: {username: null, passwordRef: null}
  outcome: {byArgoCd: 'missing credentials'}

# RepositoryCredentials and WriteRepositoryCredentials
- what: the two forms of an SSH prefix mixed
  kind: RepositoryCredentials
  forProvider: {url: 'ssh://git@localhost:shop/'}
  outcome: {atApply: 'url has a path where ssh:// takes a port'}
- what: an empty prefix
  kind: WriteRepositoryCredentials
  forProvider: {url: ''}
  outcome: {atApply: 'url is empty'}
- what: a template without a credential
  kind: RepositoryCredentials
  forProvider: {passwordRef: null}
  outcome: {beforeWrite: 'declare its credentials'}
- what: a pattern for a prefix
  kind: RepositoryCredentials
  forProvider: {url: 'https://$nobody/$case/*'}
  outcome: {warning: 'takes it as a prefix and not as a pattern'}
- what: a password for an SSH prefix
  kind: RepositoryCredentials
  forProvider: {url: 'ssh://git@$nobody/$case/'}
  outcome: {warning: 'passwordRef is not used over SSH'}

# RepositoryCertificate and GPGKey
- what: a URL for a host
  kind: RepositoryCertificate
  forProvider: {serverName: 'https://$case.test'}
  outcome: {atApply: 'serverName is not a host''s name'}
- what: a host key without its algorithm
  kind: RepositoryCertificate
  forProvider: {certSubType: null}
  outcome: {atApply: 'certSubType is ""; for ssh, name the key'}
- what: the data both in the manifest and in a Secret
  kind: RepositoryCertificate
  forProvider: {certDataSecretRef: {namespace: $name, name: $name, key: token}}
  outcome: {atApply: 'certData is set beside certDataSecretRef'}
- what: a key's ID for the key
  kind: GPGKey
  forProvider: {keyData: 4AEE18F83AFDEB23}
  outcome: {atApply: 'keyData holds no public key'}
- what: a private key for the public one
  kind: GPGKey
  forProvider: {keyData: '-----BEGIN PGP PRIVATE KEY BLOCK-----'}
  outcome: {atApply: 'give what gpg --armor --export prints'}
- what: only the first line of a key
  kind: GPGKey
  forProvider: {keyData: '-----BEGIN PGP PUBLIC KEY BLOCK-----'}
  outcome: {beforeWrite: 'keyData'}

# Token and AccountToken
- what: no project
  kind: Token
  forProvider: {project: null}
  outcome: {atApply: 'project is missing; set it, projectRef or projectSelector'}
- what: an empty role
  kind: Token
  forProvider: {role: ''}
  outcome: {atApply: 'role is empty'}
- what: a renewal before the token begins
  kind: Token
  forProvider: {expiresIn: 24h, renewBefore: 1d}
  outcome: {atApply: 'renewBefore is "1d"; make it shorter than expiresIn'}
- what: a renewal at once
  kind: AccountToken
  forProvider: {expiresIn: 1h, renewAfter: 0s}
  outcome: {atApply: 'renewAfter is "0s"; make it longer than 0'}
- what: an empty account
  kind: AccountToken
  forProvider: {account: ''}
  outcome: {atApply: 'account is empty'}
- what: a token with no Secret
  kind: Token
  spec: {writeConnectionSecretToRef: null}
  outcome: {warning: 'nobody can read the token'}
- what: an account's token with no Secret
  kind: AccountToken
  spec: {writeConnectionSecretToRef: null}
  outcome: {warning: 'nobody can read the token'}
- what: a renewal without an expiry
  kind: Token
  forProvider: {renewAfter: 30d}
  outcome: {warning: 'renewAfter is ignored, because the token never expires'}
- what: a role that the project lacks
  kind: Token
  forProvider: {role: deploy}
  outcome: {byArgoCd: 'does not have role ''deploy'''}
- what: an account that Argo CD lacks
  kind: AccountToken
  forProvider: {account: $case}
  outcome: {byArgoCd: 'does not exist'}

# ProviderConfig
- what: an HTTP address without plainText
  kind: ProviderConfig
  spec: {serverAddr: 'http://$proxy'}
  outcome: {atApply: 'serverAddr starts with http://, but plainText is not true'}
- what: an HTTPS address with plainText
  kind: ProviderConfig
  spec: {serverAddr: 'https://$proxy', plainText: true}
  outcome: {atApply: 'serverAddr starts with https://, but plainText is true'}
- what: no address
  kind: ProviderConfig
  spec: {serverAddr: null}
  outcome: {atApply: 'serverAddr is missing; set it, or serverAddrSecretRef'}
- what: an address and a Secret with one
  kind: ProviderConfig
  spec: {serverAddrSecretRef: {namespace: $name, name: $name, key: address}}
  outcome: {atApply: 'serverAddrSecretRef is set beside serverAddr'}
- what: the address of a page
  kind: ProviderConfig
  spec: {serverAddr: 'https://$proxy/applications'}
  outcome: {atApply: 'put the path in grpcWebRootPath'}
- what: no Secret for the token
  kind: ProviderConfig
  spec: {credentials: {secretRef: null}}
  outcome: {atApply: 'credentials.secretRef is missing'}
- what: no variable for the token
  kind: ProviderConfig
  only: Cluster
  spec: {credentials: {source: Environment}}
  outcome: {atApply: 'credentials.env is missing'}
- what: a client certificate without its key
  kind: ProviderConfig
  spec: {clientCertSecretRef: {namespace: $name, name: $name, key: token}}
  outcome: {atApply: 'clientKeySecretRef is missing'}
- what: the pod's environment for a namespace
  kind: ProviderConfig
  only: Namespaced
  spec: {credentials: {source: Environment, env: {name: TOKEN}}}
  outcome: {beforeWrite: 'a namespaced ProviderConfig may not use it'}
