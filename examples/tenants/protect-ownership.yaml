# Lets only the provider write what says that a resource owns its Argo CD object. Without this, whoever may write a
# resource can make it pass for the owner of an object, and so get around `adoption: Never`. It binds administrators too.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: provider-argocd-ownership
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - operations: [CREATE, UPDATE]
        apiVersions: ["*"]
        resources: ["*"]
        apiGroups:
          - accounts.argocd.crossplane.io
          - accounts.m.argocd.crossplane.io
          - applications.argocd.crossplane.io
          - applications.m.argocd.crossplane.io
          - applicationsets.argocd.crossplane.io
          - applicationsets.m.argocd.crossplane.io
          - cluster.argocd.crossplane.io
          - cluster.m.argocd.crossplane.io
          - gpgkeys.argocd.crossplane.io
          - gpgkeys.m.argocd.crossplane.io
          - projects.argocd.crossplane.io
          - projects.m.argocd.crossplane.io
          - repositories.argocd.crossplane.io
          - repositories.m.argocd.crossplane.io
  matchConditions:
    # Crossplane names the ServiceAccount after the Provider, and adds twelve digits for each revision. Change the
    # namespace and the name if yours differ: with deploy/, both are provider-argocd.
    - name: not-the-provider
      expression: >-
        !request.userInfo.username.matches('^system:serviceaccount:crossplane-system:provider-argocd(-[0-9a-f]{12})?$')
    # A restore creates resources with all that they had. Name your backup tool here, or put a person in the group.
    - name: not-a-restore
      expression: >-
        !(request.operation == 'CREATE' && (
          request.userInfo.username == 'system:serviceaccount:velero:velero' ||
          'provider-argocd-restorers' in request.userInfo.groups))
  variables:
    - name: annotations
      expression: object.metadata.?annotations.orValue({})
    - name: oldAnnotations
      expression: "oldObject == null ? {} : oldObject.metadata.?annotations.orValue({})"
    - name: changed
      expression: >-
        ['argocd.crossplane.io/applied', 'crossplane.io/external-create-pending',
         'crossplane.io/external-create-succeeded', 'crossplane.io/external-create-failed']
        .filter(name, variables.annotations[?name].orValue('') != variables.oldAnnotations[?name].orValue(''))
    # Crossplane's cure for an interrupted create is to remove this one by hand, which claims nothing.
    - name: forbidden
      expression: >-
        variables.changed.filter(name, name != 'crossplane.io/external-create-pending' || name in variables.annotations)
    - name: finalizer
      expression: "'finalizer.managedresource.crossplane.io'"
  validations:
    - expression: size(variables.forbidden) == 0
      reason: Forbidden
      messageExpression: >-
        'Only provider-argocd may set, change or remove the annotation ' + variables.forbidden[0] +
        '. Leave it out of the manifest, and use kubectl apply rather than kubectl replace.'
    # A resource with the finalizer and no record counts as inherited from the Go provider, and so as an owner.
    - expression: >-
        !(variables.finalizer in object.metadata.?finalizers.orValue([])) ||
        oldObject != null && variables.finalizer in oldObject.metadata.?finalizers.orValue([])
      reason: Forbidden
      message: >-
        Only provider-argocd may add the finalizer finalizer.managedresource.crossplane.io. Leave it out of the manifest.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: provider-argocd-ownership
spec:
  policyName: provider-argocd-ownership
  validationActions: [Deny]
