//! Digests for telling whether something has changed.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

/// The same in every process of one build. Another build may differ, so a mismatch must cost no more than a pass.
pub fn digest(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
