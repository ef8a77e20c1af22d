//! Walks over Argo CD's proto descriptor: CRD schema, JSON mapping, diff and merge. Pure.
