# A key that commits may be signed with, from `gpg --armor --export`. A Project names it in signatureKeys.
apiVersion: gpgkeys.argocd.crossplane.io/v1alpha1
kind: GPGKey
metadata:
  name: platform-releases
spec:
  forProvider:
    keyData: |
      -----BEGIN PGP PUBLIC KEY BLOCK-----

      mDMEZZIAgBYJKwYBBAHaRw8BAQdAeg9Bo+7CDD9T4QBZY+nSLLcikt8tbOMfcmmt
      G7UuK/20KFBsYXRmb3JtIHJlbGVhc2VzIDxwbGF0Zm9ybUBleGFtcGxlLmNvbT6I
      kAQTFggAOBYhBJquqyr/bUAKTRoUuHC+Qn6Q7WAmBQJlkgCAAhsDBQsJCAcCBhUK
      CQgLAgQWAgMBAh4BAheAAAoJEHC+Qn6Q7WAmDAcBAP+Zzqb9dWgCHZxES6rydm20
      TpIGoBWHv6CKX3XcBc/mAQCLfDECKueJJ/7WoGGRBRPzfxUUHmNM67rphIxKHe1L
      Ag==
      =opwc
      -----END PGP PUBLIC KEY BLOCK-----
