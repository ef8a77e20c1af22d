# A key that commits may be signed with, from `gpg --armor --export`. A Project names it in signatureKeys.
apiVersion: gpgkeys.m.argocd.crossplane.io/v1alpha1
kind: GPGKey
metadata:
  namespace: shop
  name: shop-releases
spec:
  forProvider:
    keyData: |
      -----BEGIN PGP PUBLIC KEY BLOCK-----

      mDMEZZIAgBYJKwYBBAHaRw8BAQdA4KSLDEeeFGcFsHycVGJ/L6JjM7OaT0hinaoS
      vLVmFJG0IFNob3AgcmVsZWFzZXMgPHNob3BAZXhhbXBsZS5jb20+iJAEExYIADgW
      IQSCEQjwozKF82I/Y3G42JLLxSlS/wUCZZIAgAIbAwULCQgHAgYVCgkICwIEFgID
      AQIeAQIXgAAKCRC42JLLxSlS/+A1APwI7V738D0IAx9wXK0s8dUf4C1xUj4hNuzw
      zZ3jQumNJAEAlazGO792nu3+QJeqnqvlreOB4i6qDLc9ITaGDxQcjwc=
      =Z1Cf
      -----END PGP PUBLIC KEY BLOCK-----
