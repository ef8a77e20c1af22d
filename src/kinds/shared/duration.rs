//! The lifetimes of tokens as manifests write them, such as `30d`.

use crossplane_runtime::api::{Failure, Result};

/// Beyond this, Argo CD's arithmetic overflows.
pub const LONGEST: i64 = 100 * 365 * DAY;
pub const DAY: i64 = 24 * 60 * 60;

pub fn seconds(field: &str, text: &Option<String>) -> Result<Option<i64>> {
    let Some(text) = text else { return Ok(None) };
    let units = [("s", 1), ("m", 60), ("h", 60 * 60), ("d", DAY), ("", 0)];
    let parsed =
        units.iter().find_map(|(unit, length)| text.strip_suffix(unit)?.parse::<i64>().ok()?.checked_mul(*length));
    let valid = parsed.filter(|seconds| (0..=LONGEST).contains(seconds));
    valid.map(Some).ok_or_else(|| {
        Failure::new(format!("{field} is {text:?}; use a whole number with s, m, h or d, up to 100 years"))
    })
}
