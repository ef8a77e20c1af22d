# What release 0.1 (commit 4e8f292) sent to Argo CD 3.5.1 and stored in Kubernetes. Never edit it to follow the code.
#
# Addresses, names, credentials and a token's times are variables, and each observedGeneration is that of a new object.
# `digested` is the text of which the release took the digest that stands as `$digest`.
---
resource:
  apiVersion: argocd.crossplane.io/v1alpha1
  kind: ProviderConfig
  metadata:
    finalizers: [in-use.crossplane.io]
    labels: {testbed/scene: $name}
    name: $name
  spec:
    credentials:
      secretRef: {key: token, name: $name, namespace: $name}
      source: Secret
    insecure: true
    plainText: false
    serverAddr: $argocd
  status:
    account: $name
    conditions:
    - {lastTransitionTime: '2026-12-29T00:04:48Z', observedGeneration: 1, reason: Available, status: 'True', type: Ready}
    serverVersion: v3.5.1+unknown
    users: 12
---
method: CertificateService/CreateCertificate
sent:
  items:
  - {certData: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSHJNSUdlb0FNQ0FRSUNGQUxGUk82Kzk0cHdFNGhvOW5nekUzQm00cmM4TUFVR0F5dGxjREFWTVJNd0VRWUQKVlFRRERBcHlaWFpwYzJsdmJpQXhNQ0FYRFRjMU1ERXdNVEF3TURBd01Gb1lEelF3T1RZd01UQXhNREF3TURBdwpXakFWTVJNd0VRWURWUVFEREFweVpYWnBjMmx2YmlBeE1Db3dCUVlESzJWd0F5RUF4VVlQWUpoaDRKMzFuVTNqClU5a0FWS2dqZzd3WWJXb1NnMGVTbllNeDBQRXdCUVlESzJWd0EwRUFLeHU0RUxXMWgrTmkvTFdOV1N0cEtMcGkKYmlWdTQ1NDZITlppb2Y5NDZtNUY2NTlUU3NXUVdZN25lUzRoN0d5T3VTbFV5eVI3YitHQURrS1BIemxtREE9PQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==, certType: https, serverName: released.test}
resource:
  apiVersion: repositories.argocd.crossplane.io/v1alpha1
  kind: RepositoryCertificate
  metadata:
    annotations: {argocd.crossplane.io/applied: '{"resource":"RepositoryCertificate $name-old-repositorycertificate","config":"ProviderConfig $name","server":"$argocd","id":{"certType":"https","serverName":"released.test"},"canonical":"released.test ","ownedSince":"2026-12-29T00:04:48.898370656Z","declared":["/data/054282f69248ba94"],"fingerprint":"054282f69248ba94","ownsHidden":true,"externalName":"released.test","exports":{"echo":"029475dcefe4f87d"}}', crossplane.io/external-create-pending: '2026-12-29T00:04:48Z', crossplane.io/external-create-succeeded: '2026-12-29T00:04:49Z', crossplane.io/external-name: released.test}
    finalizers: [finalizer.managedresource.crossplane.io]
    labels: {testbed/scene: $name}
    name: $name-old-repositorycertificate
  spec:
    deletionPolicy: Delete
    forProvider:
      certData: |
        -----BEGIN CERTIFICATE-----
        MIHrMIGeoAMCAQICFALFRO6+94pwE4ho9ngzE3Bm4rc8MAUGAytlcDAVMRMwEQYD
        VQQDDApyZXZpc2lvbiAxMCAXDTc1MDEwMTAwMDAwMFoYDzQwOTYwMTAxMDAwMDAw
        WjAVMRMwEQYDVQQDDApyZXZpc2lvbiAxMCowBQYDK2VwAyEAxUYPYJhh4J31nU3j
        U9kAVKgjg7wYbWoSg0eSnYMx0PEwBQYDK2VwA0EAKxu4ELW1h+Ni/LWNWStpKLpi
        biVu4546HNZiof946m5F659TSsWQWY7neS4h7GyOuSlUyyR7b+GADkKPHzlmDA==
        -----END CERTIFICATE-----
      certSubType: ''
      certType: https
      serverName: released.test
    managementPolicies: ['*']
    providerConfigRef: {name: $name}
  status:
    atProvider:
      entries:
      - {certInfo: CN=revision 1, certSubType: ed25519}
    conditions:
    - {lastTransitionTime: '2026-12-29T00:04:49Z', observedGeneration: 1, reason: Available, status: 'True', type: Ready}
    - {lastTransitionTime: '2026-12-29T00:04:49Z', observedGeneration: 1, reason: ReconcileSuccess, status: 'True', type: Synced}
    observedGeneration: 1
dependants:
- apiVersion: argocd.crossplane.io/v1alpha1
  kind: ProviderConfigUsage
  metadata:
    labels: {crossplane.io/provider-config: $name}
    name: $uid
    ownerReferences:
    - {apiVersion: repositories.argocd.crossplane.io/v1alpha1, blockOwnerDeletion: true, controller: true, kind: RepositoryCertificate, name: $name-old-repositorycertificate, uid: $uid}
  providerConfigRef: {name: $name}
  resourceRef: {apiVersion: repositories.argocd.crossplane.io/v1alpha1, kind: RepositoryCertificate, name: $name-old-repositorycertificate}
---
method: GPGKeyService/Create
sent:
  keyData: |
    -----BEGIN PGP PUBLIC KEY BLOCK-----

    mDMEZVPxABYJKwYBBAHaRw8BAQdAu2IYMmPh7mEuoKgr6XaCxMgqZrubK/7mHpuc
    Rt64UuG0AjFoiGEEExYIAAkFAmVT8QACGwMACgkQ7nQ5ib4OelGuTAEA2vFEqa6U
    9IGFEc3IxTUrwsQUT7AHhe9LU46EwNbIGLcBANGUvkkCrw01ygouFKKJqoCUwTBN
    KThiRspTqFEuptsN
    =DrwG
    -----END PGP PUBLIC KEY BLOCK-----
resource:
  apiVersion: gpgkeys.argocd.crossplane.io/v1alpha1
  kind: GPGKey
  metadata:
    annotations: {argocd.crossplane.io/applied: '{"resource":"GPGKey $name-old-gpgkey","config":"ProviderConfig $name","server":"$argocd","id":"EE743989BE0E7A51","canonical":"EE743989BE0E7A51","ownedSince":"2026-12-29T00:04:49.404071084Z","declared":["/data/817e6a973f38a1ba"],"fingerprint":"817e6a973f38a1ba","ownsHidden":true,"externalName":"EE743989BE0E7A51","exports":{"echo":"2a365db98273b1e9"}}', crossplane.io/external-create-pending: '2026-12-29T00:04:49Z', crossplane.io/external-create-succeeded: '2026-12-29T00:04:49Z', crossplane.io/external-name: EE743989BE0E7A51}
    finalizers: [finalizer.managedresource.crossplane.io]
    labels: {testbed/scene: $name}
    name: $name-old-gpgkey
  spec:
    deletionPolicy: Delete
    forProvider:
      keyData: |
        -----BEGIN PGP PUBLIC KEY BLOCK-----

        mDMEZVPxABYJKwYBBAHaRw8BAQdAu2IYMmPh7mEuoKgr6XaCxMgqZrubK/7mHpuc
        Rt64UuG0AjFoiGEEExYIAAkFAmVT8QACGwMACgkQ7nQ5ib4OelGuTAEA2vFEqa6U
        9IGFEc3IxTUrwsQUT7AHhe9LU46EwNbIGLcBANGUvkkCrw01ygouFKKJqoCUwTBN
        KThiRspTqFEuptsN
        =DrwG
        -----END PGP PUBLIC KEY BLOCK-----
    managementPolicies: ['*']
    providerConfigRef: {name: $name}
  status:
    atProvider: {fingerprint: B348BFCBF2C4A5035DF8D833EE743989BE0E7A51, keyID: EE743989BE0E7A51, owner: 1h, subType: ed25519, trust: unknown}
    conditions:
    - {lastTransitionTime: '2026-12-29T00:04:49Z', observedGeneration: 1, reason: Available, status: 'True', type: Ready}
    - {lastTransitionTime: '2026-12-29T00:04:49Z', observedGeneration: 1, reason: ReconcileSuccess, status: 'True', type: Synced}
    observedGeneration: 1
dependants:
- apiVersion: argocd.crossplane.io/v1alpha1
  kind: ProviderConfigUsage
  metadata:
    labels: {crossplane.io/provider-config: $name}
    name: $uid
    ownerReferences:
    - {apiVersion: gpgkeys.argocd.crossplane.io/v1alpha1, blockOwnerDeletion: true, controller: true, kind: GPGKey, name: $name-old-gpgkey, uid: $uid}
  providerConfigRef: {name: $name}
  resourceRef: {apiVersion: gpgkeys.argocd.crossplane.io/v1alpha1, kind: GPGKey, name: $name-old-gpgkey}
---
method: RepoCredsService/CreateRepositoryCredentials
sent: {password: $password, url: 'https://$name.test/team', username: 1h}
digested: '[["/username","1h"],["/password","$password_version/token"]]'
resource:
  apiVersion: repositories.argocd.crossplane.io/v1alpha1
  kind: RepositoryCredentials
  metadata:
    annotations: {argocd.crossplane.io/applied: '{"resource":"RepositoryCredentials $name-old-repositorycredentials","config":"ProviderConfig $name","server":"$argocd","id":{"url":"https://$name.test/team"},"canonical":"https://$name.test/team","ownedSince":"2026-12-29T00:04:49.806455227Z","declared":["/url","/username"],"fingerprint":"$digest","ownsHidden":true,"externalName":"https://$name.test/team"}', crossplane.io/external-create-pending: '2026-12-29T00:04:49Z', crossplane.io/external-create-succeeded: '2026-12-29T00:04:50Z', crossplane.io/external-name: 'https://$name.test/team'}
    finalizers: [finalizer.managedresource.crossplane.io]
    labels: {testbed/scene: $name}
    name: $name-old-repositorycredentials
  spec:
    deletionPolicy: Delete
    forProvider:
      passwordRef: {key: token, name: $name, namespace: $name}
      url: https://$name.test/team
      username: 1h
    managementPolicies: ['*']
    providerConfigRef: {name: $name}
  status:
    atProvider:
      password:
        secret: {resourceVersion: '333'}
    conditions:
    - {lastTransitionTime: '2026-12-29T00:04:50Z', observedGeneration: 1, reason: Available, status: 'True', type: Ready}
    - {lastTransitionTime: '2026-12-29T00:04:50Z', observedGeneration: 1, reason: ReconcileSuccess, status: 'True', type: Synced}
    observedGeneration: 1
dependants:
- apiVersion: argocd.crossplane.io/v1alpha1
  kind: ProviderConfigUsage
  metadata:
    labels: {crossplane.io/provider-config: $name}
    name: $uid
    ownerReferences:
    - {apiVersion: repositories.argocd.crossplane.io/v1alpha1, blockOwnerDeletion: true, controller: true, kind: RepositoryCredentials, name: $name-old-repositorycredentials, uid: $uid}
  providerConfigRef: {name: $name}
  resourceRef: {apiVersion: repositories.argocd.crossplane.io/v1alpha1, kind: RepositoryCredentials, name: $name-old-repositorycredentials}
---
method: RepoCredsService/CreateWriteRepositoryCredentials
sent: {password: $password, url: 'https://$name.test/team', username: 1h}
digested: '[["/username","1h"],["/password","$password_version/token"]]'
resource:
  apiVersion: repositories.argocd.crossplane.io/v1alpha1
  kind: WriteRepositoryCredentials
  metadata:
    annotations: {argocd.crossplane.io/applied: '{"resource":"WriteRepositoryCredentials $name-old-writerepositorycredentials","config":"ProviderConfig $name","server":"$argocd","id":{"url":"https://$name.test/team"},"canonical":"https://$name.test/team","ownedSince":"2026-12-29T00:04:50.637191258Z","declared":["/url","/username"],"fingerprint":"$digest","ownsHidden":true,"externalName":"https://$name.test/team"}', crossplane.io/external-create-pending: '2026-12-29T00:04:50Z', crossplane.io/external-create-succeeded: '2026-12-29T00:04:50Z', crossplane.io/external-name: 'https://$name.test/team'}
    finalizers: [finalizer.managedresource.crossplane.io]
    labels: {testbed/scene: $name}
    name: $name-old-writerepositorycredentials
  spec:
    deletionPolicy: Delete
    forProvider:
      passwordRef: {key: token, name: $name, namespace: $name}
      url: https://$name.test/team
      username: 1h
    managementPolicies: ['*']
    providerConfigRef: {name: $name}
  status:
    atProvider:
      password:
        secret: {resourceVersion: '333'}
    conditions:
    - {lastTransitionTime: '2026-12-29T00:04:50Z', observedGeneration: 1, reason: Available, status: 'True', type: Ready}
    - {lastTransitionTime: '2026-12-29T00:04:50Z', observedGeneration: 1, reason: ReconcileSuccess, status: 'True', type: Synced}
    observedGeneration: 1
dependants:
- apiVersion: argocd.crossplane.io/v1alpha1
  kind: ProviderConfigUsage
  metadata:
    labels: {crossplane.io/provider-config: $name}
    name: $uid
    ownerReferences:
    - {apiVersion: repositories.argocd.crossplane.io/v1alpha1, blockOwnerDeletion: true, controller: true, kind: WriteRepositoryCredentials, name: $name-old-writerepositorycredentials, uid: $uid}
  providerConfigRef: {name: $name}
  resourceRef: {apiVersion: repositories.argocd.crossplane.io/v1alpha1, kind: WriteRepositoryCredentials, name: $name-old-writerepositorycredentials}
---
method: ClusterService/Create
sent:
  config:
    bearerToken: $cluster_token
    tlsClientConfig: {caData: $cluster_ca}
  labels: {revision: 1h}
  name: $name-old-cluster
  server: $server
digested: '[["/config/bearerToken","$cluster_version/token"],["/config/tlsClientConfig/caData","$cluster_version/ca.crt"]]'
resource:
  apiVersion: cluster.argocd.crossplane.io/v1alpha1
  kind: Cluster
  metadata:
    annotations: {argocd.crossplane.io/applied: '{"resource":"Cluster $name-old-cluster","config":"ProviderConfig $name","server":"$argocd","id":"$server","canonical":"$server","ownedSince":"2026-12-29T00:04:51.122580544Z","declared":["/labels/revision","/name"],"fingerprint":"$digest","ownsHidden":true,"externalName":"$name-old-cluster","exports":{"name":"$name-old-cluster","project":"","server":"$server"}}', crossplane.io/external-create-pending: '2026-12-29T00:04:51Z', crossplane.io/external-create-succeeded: '2026-12-29T00:04:51Z', crossplane.io/external-name: $name-old-cluster}
    finalizers: [finalizer.managedresource.crossplane.io]
    labels: {testbed/scene: $name}
    name: $name-old-cluster
  spec:
    deletionPolicy: Delete
    forProvider:
      config:
        bearerTokenSecretRef: {key: token, name: $name-cluster, namespace: $name}
        tlsClientConfig:
          caDataSecretRef: {key: ca.crt, name: $name-cluster, namespace: $name}
      labels: {revision: 1h}
      name: $name-old-cluster
      server: $server
    managementPolicies: ['*']
    providerConfigRef: {name: $name}
  status:
    atProvider:
      connectionState:
        applicationsCount: 0
        connectionState: {attemptedAt: '2026-12-29T00:05:08Z', message: Cluster has no applications and is not being monitored., status: Unknown}
    conditions:
    - {lastTransitionTime: '2026-12-29T00:04:51Z', observedGeneration: 1, reason: Available, status: 'True', type: Ready}
    - {lastTransitionTime: '2026-12-29T00:04:51Z', observedGeneration: 1, reason: ReconcileSuccess, status: 'True', type: Synced}
    observedGeneration: 1
dependants:
- apiVersion: argocd.crossplane.io/v1alpha1
  kind: ProviderConfigUsage
  metadata:
    labels: {crossplane.io/provider-config: $name}
    name: $uid
    ownerReferences:
    - {apiVersion: cluster.argocd.crossplane.io/v1alpha1, blockOwnerDeletion: true, controller: true, kind: Cluster, name: $name-old-cluster, uid: $uid}
  providerConfigRef: {name: $name}
  resourceRef: {apiVersion: cluster.argocd.crossplane.io/v1alpha1, kind: Cluster, name: $name-old-cluster}
---
method: RepositoryService/CreateRepository
sent: {name: 1h, password: $password, project: $name, repo: $git, username: robot}
digested: '[["/username","robot"],["/password","$password_version/token"]]'
resource:
  apiVersion: repositories.argocd.crossplane.io/v1alpha1
  kind: Repository
  metadata:
    annotations: {argocd.crossplane.io/applied: '{"resource":"Repository $name-old-repository","config":"ProviderConfig $name","server":"$argocd","id":{"project":"$name","repo":"$git"},"canonical":"\"$name\" $normal_git","ownedSince":"2026-12-29T00:04:51.964073063Z","declared":["/name"],"fingerprint":"$digest","ownsHidden":true,"externalName":"$git","exports":{"repo":"$git"}}', crossplane.io/external-create-pending: '2026-12-29T00:04:52Z', crossplane.io/external-create-succeeded: '2026-12-29T00:04:52Z', crossplane.io/external-name: $git}
    finalizers: [finalizer.managedresource.crossplane.io]
    labels: {testbed/scene: $name}
    name: $name-old-repository
  spec:
    deletionPolicy: Delete
    forProvider:
      name: 1h
      passwordRef: {key: token, name: $name, namespace: $name}
      project: $name
      repo: $git
      username: robot
    managementPolicies: ['*']
    providerConfigRef: {name: $name}
  status:
    atProvider:
      connectionState: {attemptedAt: '2026-12-29T00:04:52Z', status: Successful}
      password:
        secret: {resourceVersion: '333'}
    conditions:
    - {lastTransitionTime: '2026-12-29T00:04:52Z', observedGeneration: 1, reason: Available, status: 'True', type: Ready}
    - {lastTransitionTime: '2026-12-29T00:04:52Z', observedGeneration: 1, reason: ReconcileSuccess, status: 'True', type: Synced}
    observedGeneration: 1
dependants:
- apiVersion: argocd.crossplane.io/v1alpha1
  kind: ProviderConfigUsage
  metadata:
    labels: {crossplane.io/provider-config: $name}
    name: $uid
    ownerReferences:
    - {apiVersion: repositories.argocd.crossplane.io/v1alpha1, blockOwnerDeletion: true, controller: true, kind: Repository, name: $name-old-repository, uid: $uid}
  providerConfigRef: {name: $name}
  resourceRef: {apiVersion: repositories.argocd.crossplane.io/v1alpha1, kind: Repository, name: $name-old-repository}
---
method: ProjectService/Create
sent:
  metadata: {name: $name-old-project}
  spec: {description: 1h}
resource:
  apiVersion: projects.argocd.crossplane.io/v1alpha1
  kind: Project
  metadata:
    annotations: {argocd.crossplane.io/applied: '{"resource":"Project $name-old-project","config":"ProviderConfig $name","server":"$argocd","id":"$name-old-project","canonical":"$name-old-project","ownedSince":"2026-12-29T00:04:52.750116784Z","declared":["/spec/description"],"ownsHidden":true,"externalName":"$name-old-project","exports":{"name":"$name-old-project"}}', crossplane.io/external-create-pending: '2026-12-29T00:04:52Z', crossplane.io/external-create-succeeded: '2026-12-29T00:04:52Z', crossplane.io/external-name: $name-old-project}
    finalizers: [finalizer.managedresource.crossplane.io]
    labels: {testbed/scene: $name}
    name: $name-old-project
  spec:
    deletionPolicy: Delete
    forProvider: {description: 1h}
    managementPolicies: ['*']
    providerConfigRef: {name: $name}
  status:
    atProvider: {}
    conditions:
    - {lastTransitionTime: '2026-12-29T00:04:52Z', observedGeneration: 1, reason: Available, status: 'True', type: Ready}
    - {lastTransitionTime: '2026-12-29T00:04:52Z', observedGeneration: 1, reason: ReconcileSuccess, status: 'True', type: Synced}
    observedDigest: 845c0ff6afba8d6cbd39b37cbfa46416d1fba762150c532c
    observedGeneration: 1
dependants:
- apiVersion: argocd.crossplane.io/v1alpha1
  kind: ProviderConfigUsage
  metadata:
    labels: {crossplane.io/provider-config: $name}
    name: $uid
    ownerReferences:
    - {apiVersion: projects.argocd.crossplane.io/v1alpha1, blockOwnerDeletion: true, controller: true, kind: Project, name: $name-old-project, uid: $uid}
  providerConfigRef: {name: $name}
  resourceRef: {apiVersion: projects.argocd.crossplane.io/v1alpha1, kind: Project, name: $name-old-project}
---
method: RepositoryService/CreateWriteRepository
sent: {name: 1h, password: $password, project: $name, repo: $git, username: robot}
digested: '[["/username","robot"],["/password","$password_version/token"]]'
resource:
  apiVersion: repositories.argocd.crossplane.io/v1alpha1
  kind: WriteRepository
  metadata:
    annotations: {argocd.crossplane.io/applied: '{"resource":"WriteRepository $name-old-writerepository","config":"ProviderConfig $name","server":"$argocd","id":{"project":"$name","repo":"$git"},"canonical":"\"$name\" $normal_git","ownedSince":"2026-12-29T00:04:53.150997438Z","declared":["/name"],"fingerprint":"$digest","ownsHidden":true,"externalName":"$git","exports":{"repo":"$git"}}', crossplane.io/external-create-pending: '2026-12-29T00:04:53Z', crossplane.io/external-create-succeeded: '2026-12-29T00:04:53Z', crossplane.io/external-name: $git}
    finalizers: [finalizer.managedresource.crossplane.io]
    labels: {testbed/scene: $name}
    name: $name-old-writerepository
  spec:
    deletionPolicy: Delete
    forProvider:
      name: 1h
      passwordRef: {key: token, name: $name, namespace: $name}
      project: $name
      repo: $git
      username: robot
    managementPolicies: ['*']
    providerConfigRef: {name: $name}
  status:
    atProvider:
      password:
        secret: {resourceVersion: '333'}
    conditions:
    - {lastTransitionTime: '2026-12-29T00:04:53Z', observedGeneration: 1, reason: Available, status: 'True', type: Ready}
    - {lastTransitionTime: '2026-12-29T00:04:53Z', observedGeneration: 1, reason: ReconcileSuccess, status: 'True', type: Synced}
    observedGeneration: 1
dependants:
- apiVersion: argocd.crossplane.io/v1alpha1
  kind: ProviderConfigUsage
  metadata:
    labels: {crossplane.io/provider-config: $name}
    name: $uid
    ownerReferences:
    - {apiVersion: repositories.argocd.crossplane.io/v1alpha1, blockOwnerDeletion: true, controller: true, kind: WriteRepository, name: $name-old-writerepository, uid: $uid}
  providerConfigRef: {name: $name}
  resourceRef: {apiVersion: repositories.argocd.crossplane.io/v1alpha1, kind: WriteRepository, name: $name-old-writerepository}
---
method: ProjectService/CreateToken
sent: {expiresIn: 3600, id: fa02eb75-fe89-4fa2-8d3f-d8edede390ab, project: $name, role: $name-old-token}
resource:
  apiVersion: projects.argocd.crossplane.io/v1alpha1
  kind: Token
  metadata:
    annotations: {argocd.crossplane.io/applied: '{"resource":"Token $name-old-token","config":"ProviderConfig $name","server":"$argocd","id":{"id":"fa02eb75-fe89-4fa2-8d3f-d8edede390ab","project":"$name","role":"$name-old-token"},"canonical":"$name \"$name-old-token\" fa02eb75-fe89-4fa2-8d3f-d8edede390ab","ownedSince":"2026-12-29T00:04:53.921127947Z","ownsHidden":true,"externalName":"fa02eb75-fe89-4fa2-8d3f-d8edede390ab","exports":{"id":"fa02eb75-fe89-4fa2-8d3f-d8edede390ab"}}', crossplane.io/external-create-pending: '2026-12-29T00:04:53Z', crossplane.io/external-create-succeeded: '2026-12-29T00:04:54Z', crossplane.io/external-name: fa02eb75-fe89-4fa2-8d3f-d8edede390ab}
    finalizers: [finalizer.managedresource.crossplane.io]
    labels: {testbed/scene: $name}
    name: $name-old-token
  spec:
    deletionPolicy: Delete
    forProvider: {expiresIn: 1h, id: fa02eb75-fe89-4fa2-8d3f-d8edede390ab, project: $name, role: $name-old-token}
    managementPolicies: ['*']
    providerConfigRef: {name: $name}
    writeConnectionSecretToRef: {name: $name-old-token, namespace: $name}
  status:
    atProvider: {exp: $exp, expiry: $exp_time, iat: $iat, id: fa02eb75-fe89-4fa2-8d3f-d8edede390ab}
    conditions:
    - {lastTransitionTime: '2026-12-29T00:04:54Z', observedGeneration: 1, reason: Available, status: 'True', type: Ready}
    - {lastTransitionTime: '2026-12-29T00:04:54Z', observedGeneration: 1, reason: ReconcileSuccess, status: 'True', type: Synced}
    observedGeneration: 1
dependants:
- apiVersion: argocd.crossplane.io/v1alpha1
  kind: ProviderConfigUsage
  metadata:
    labels: {crossplane.io/provider-config: $name}
    name: $uid
    ownerReferences:
    - {apiVersion: projects.argocd.crossplane.io/v1alpha1, blockOwnerDeletion: true, controller: true, kind: Token, name: $name-old-token, uid: $uid}
  providerConfigRef: {name: $name}
  resourceRef: {apiVersion: projects.argocd.crossplane.io/v1alpha1, kind: Token, name: $name-old-token}
- apiVersion: v1
  kind: Secret
  metadata:
    name: $name-old-token
    namespace: $name
    ownerReferences:
    - {apiVersion: projects.argocd.crossplane.io/v1alpha1, blockOwnerDeletion: true, controller: true, kind: Token, name: $name-old-token, uid: $uid}
  data: {token: $jwt}
  type: connection.crossplane.io/v1alpha1
---
method: AccountService/CreateToken
sent: {expiresIn: 3600, id: 52d1f307-86de-4bc6-a157-e2397ec143ca, name: $name-old-accounttoken}
resource:
  apiVersion: accounts.argocd.crossplane.io/v1alpha1
  kind: AccountToken
  metadata:
    annotations: {argocd.crossplane.io/applied: '{"resource":"AccountToken $name-old-accounttoken","config":"ProviderConfig $name","server":"$argocd","id":{"account":"$name-old-accounttoken","id":"52d1f307-86de-4bc6-a157-e2397ec143ca"},"canonical":"\"$name-old-accounttoken\" 52d1f307-86de-4bc6-a157-e2397ec143ca","ownedSince":"2026-12-29T00:04:54.421782869Z","ownsHidden":true,"externalName":"52d1f307-86de-4bc6-a157-e2397ec143ca","exports":{"id":"52d1f307-86de-4bc6-a157-e2397ec143ca"}}', crossplane.io/external-create-pending: '2026-12-29T00:04:54Z', crossplane.io/external-create-succeeded: '2026-12-29T00:04:54Z', crossplane.io/external-name: 52d1f307-86de-4bc6-a157-e2397ec143ca}
    finalizers: [finalizer.managedresource.crossplane.io]
    labels: {testbed/scene: $name}
    name: $name-old-accounttoken
  spec:
    deletionPolicy: Delete
    forProvider: {account: $name-old-accounttoken, expiresIn: 1h, id: 52d1f307-86de-4bc6-a157-e2397ec143ca}
    managementPolicies: ['*']
    providerConfigRef: {name: $name}
    writeConnectionSecretToRef: {name: $name-old-accounttoken, namespace: $name}
  status:
    atProvider: {exp: $exp, expiry: $exp_time, iat: $iat, id: 52d1f307-86de-4bc6-a157-e2397ec143ca}
    conditions:
    - {lastTransitionTime: '2026-12-29T00:04:55Z', observedGeneration: 1, reason: Available, status: 'True', type: Ready}
    - {lastTransitionTime: '2026-12-29T00:04:55Z', observedGeneration: 1, reason: ReconcileSuccess, status: 'True', type: Synced}
    observedGeneration: 1
dependants:
- apiVersion: argocd.crossplane.io/v1alpha1
  kind: ProviderConfigUsage
  metadata:
    labels: {crossplane.io/provider-config: $name}
    name: $uid
    ownerReferences:
    - {apiVersion: accounts.argocd.crossplane.io/v1alpha1, blockOwnerDeletion: true, controller: true, kind: AccountToken, name: $name-old-accounttoken, uid: $uid}
  providerConfigRef: {name: $name}
  resourceRef: {apiVersion: accounts.argocd.crossplane.io/v1alpha1, kind: AccountToken, name: $name-old-accounttoken}
- apiVersion: v1
  kind: Secret
  metadata:
    name: $name-old-accounttoken
    namespace: $name
    ownerReferences:
    - {apiVersion: accounts.argocd.crossplane.io/v1alpha1, blockOwnerDeletion: true, controller: true, kind: AccountToken, name: $name-old-accounttoken, uid: $uid}
  data: {token: $jwt}
  type: connection.crossplane.io/v1alpha1
---
method: ApplicationService/Create
sent:
  metadata: {name: $name-old-application}
  spec:
    destination: {namespace: $name, server: 'https://kubernetes.default.svc'}
    info:
    - {name: revision, value: 1h}
    project: $name
    source: {path: app, repoURL: $git}
digested: '{"destination":{"namespace":"$name","server":"https://kubernetes.default.svc"},"info":[{"name":"revision","value":"1h"}],"project":"$name","source":{"path":"app","repoURL":"$git"}}'
resource:
  apiVersion: applications.argocd.crossplane.io/v1alpha1
  kind: Application
  metadata:
    annotations: {argocd.crossplane.io/applied: '{"resource":"Application $name-old-application","config":"ProviderConfig $name","server":"$argocd","id":{"name":"$name-old-application"},"canonical":"$name-old-application","ownedSince":"2026-12-29T00:04:55.657666097Z","declared":["/spec"],"fingerprint":"$digest","ownsHidden":true,"externalName":"$name-old-application","exports":{"project":"$name"}}', crossplane.io/external-create-pending: '2026-12-29T00:04:55Z', crossplane.io/external-create-succeeded: '2026-12-29T00:04:56Z', crossplane.io/external-name: $name-old-application}
    finalizers: [finalizer.managedresource.crossplane.io]
    labels: {testbed/scene: $name}
    name: $name-old-application
  spec:
    deletionPolicy: Delete
    forProvider:
      destination: {namespace: $name, server: 'https://kubernetes.default.svc'}
      info:
      - {name: revision, value: 1h}
      project: $name
      readiness: Exists
      source: {path: app, repoURL: $git}
    managementPolicies: ['*']
    providerConfigRef: {name: $name}
  status:
    atProvider:
      controllerNamespace: argocd
      health: {lastTransitionTime: '2026-12-29T00:05:08Z', status: Missing}
      reconciledAt: '2026-12-29T00:04:56Z'
      resourceHealthSource: appTree
      resources:
      - health: {status: Missing}
        kind: ConfigMap
        name: workload
        namespace: $name
        status: OutOfSync
        version: v1
      sourceType: Directory
      sync:
        comparedTo:
          destination: {namespace: $name, server: 'https://kubernetes.default.svc'}
          source: {path: app, repoURL: $git}
        revision: 96937a4ac49c6ce36d8c681b6d4c5b6453fd4a19
        status: OutOfSync
    conditions:
    - {lastTransitionTime: '2026-12-29T00:04:56Z', observedGeneration: 1, reason: Available, status: 'True', type: Ready}
    - {lastTransitionTime: '2026-12-29T00:04:56Z', observedGeneration: 1, reason: ReconcileSuccess, status: 'True', type: Synced}
    observedDigest: 66d01868b05272eec708f3e413902c8e516b873b4825a3bf
    observedGeneration: 1
dependants:
- apiVersion: argocd.crossplane.io/v1alpha1
  kind: ProviderConfigUsage
  metadata:
    labels: {crossplane.io/provider-config: $name}
    name: $uid
    ownerReferences:
    - {apiVersion: applications.argocd.crossplane.io/v1alpha1, blockOwnerDeletion: true, controller: true, kind: Application, name: $name-old-application, uid: $uid}
  providerConfigRef: {name: $name}
  resourceRef: {apiVersion: applications.argocd.crossplane.io/v1alpha1, kind: Application, name: $name-old-application}
---
method: ApplicationSetService/Create
sent:
  metadata: {name: $name-old-applicationset}
  spec:
    generators:
    - list: {}
    template:
      metadata: {name: 1h}
      spec:
        destination: {namespace: $name, server: 'https://kubernetes.default.svc'}
        project: $name
        source: {path: app, repoURL: $git}
resource:
  apiVersion: applicationsets.argocd.crossplane.io/v1alpha1
  kind: ApplicationSet
  metadata:
    annotations: {argocd.crossplane.io/applied: '{"resource":"ApplicationSet $name-old-applicationset","config":"ProviderConfig $name","server":"$argocd","id":{"name":"$name-old-applicationset"},"canonical":"$name-old-applicationset","ownedSince":"2026-12-29T00:04:59.962453428Z","ownsHidden":true,"externalName":"$name-old-applicationset"}', crossplane.io/external-create-pending: '2026-12-29T00:05:00Z', crossplane.io/external-create-succeeded: '2026-12-29T00:05:01Z', crossplane.io/external-name: $name-old-applicationset}
    finalizers: [finalizer.managedresource.crossplane.io]
    labels: {testbed/scene: $name}
    name: $name-old-applicationset
  spec:
    deletionPolicy: Delete
    forProvider:
      generators:
      - list:
          elements: []
      readiness: Exists
      template:
        metadata: {name: 1h}
        spec:
          destination: {namespace: $name, server: 'https://kubernetes.default.svc'}
          project: $name
          source: {path: app, repoURL: $git}
    managementPolicies: ['*']
    providerConfigRef: {name: $name}
  status:
    atProvider:
      conditions:
      - {lastTransitionTime: '2026-12-29T00:05:01Z', message: All applications have been generated successfully, reason: ApplicationSetUpToDate, status: 'False', type: ErrorOccurred}
      - {lastTransitionTime: '2026-12-29T00:05:01Z', message: Successfully generated parameters for all Applications, reason: ParametersGenerated, status: 'True', type: ParametersGenerated}
      - {lastTransitionTime: '2026-12-29T00:05:01Z', message: All applications have been generated successfully, reason: ApplicationSetUpToDate, status: 'True', type: ResourcesUpToDate}
      health: {message: All applications have been generated successfully, status: Healthy}
    conditions:
    - {lastTransitionTime: '2026-12-29T00:05:01Z', observedGeneration: 1, reason: Available, status: 'True', type: Ready}
    - {lastTransitionTime: '2026-12-29T00:05:01Z', observedGeneration: 1, reason: ReconcileSuccess, status: 'True', type: Synced}
    observedDigest: 157367265942f2e4a77c2a854feb2e8fa9e29d70dbbda8e0
    observedGeneration: 1
dependants:
- apiVersion: argocd.crossplane.io/v1alpha1
  kind: ProviderConfigUsage
  metadata:
    labels: {crossplane.io/provider-config: $name}
    name: $uid
    ownerReferences:
    - {apiVersion: applicationsets.argocd.crossplane.io/v1alpha1, blockOwnerDeletion: true, controller: true, kind: ApplicationSet, name: $name-old-applicationset, uid: $uid}
  providerConfigRef: {name: $name}
  resourceRef: {apiVersion: applicationsets.argocd.crossplane.io/v1alpha1, kind: ApplicationSet, name: $name-old-applicationset}
