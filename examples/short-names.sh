#!/bin/sh
# Gives the provider's most used types short names for kubectl: argoapp for the namespaced Application, argoapp-cs for
# the cluster-scoped one, and so on. Run it once the provider is installed. Arguments are passed on to kubectl.
#
# The package cannot carry these. Crossplane refuses an upgrade that changes any name of a type, a short one included.
set -eu

for entry in applications.applications:argoapp applicationsets.applicationsets:argoappset projects.projects:argoproj \
  clusters.cluster:argocluster repositories.repositories:argorepo; do
  type=${entry%:*} name=${entry#*:}
  for scope in ".m:$name" ":$name-cs"; do
    # A type that has not been activated has no CRD.
    crd=$(kubectl "$@" get crd "$type${scope%:*}.argocd.crossplane.io" --ignore-not-found --output name)
    if [ -n "$crd" ]; then
      kubectl "$@" patch "$crd" --type merge --patch "{\"spec\": {\"names\": {\"shortNames\": [\"${scope#*:}\"]}}}"
    fi
  done
done
