//! Everyday mistakes in manifests, and where and when each is told.
