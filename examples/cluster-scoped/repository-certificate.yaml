# A Git host's SSH key. certData also takes what `ssh-keyscan git.example.com` prints.
apiVersion: repositories.argocd.crossplane.io/v1alpha1
kind: RepositoryCertificate
metadata:
  name: git-ssh
spec:
  forProvider:
    serverName: git.example.com
    certType: ssh
    certSubType: ssh-ed25519
    certData: AAAAC3NzaC1lZDI1NTE5AAAAILvI7CFgFsG1Hcw29TphbDeW1sqWotnE8S+nqsHfqrM7
