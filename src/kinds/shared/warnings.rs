//! Warnings that several kinds give.

use crossplane_runtime::api::validation::Part;

/// A warning for each of `choices` that is set but unused, where Argo CD uses the first that is set.
pub fn ignored_choices(choices: &[Part]) -> Vec<String> {
    let mut written = choices.iter().filter(|choice| choice.is_set());
    let Some(winner) = written.next() else { return Vec::new() };
    written.map(|loser| format!("{loser} is ignored, because {winner} wins; remove one of the two")).collect()
}

/// A warning if only one is set of two fields that Argo CD uses only together.
pub fn half_of_pair(first: &Part, second: &Part) -> Option<String> {
    let (present, absent) = if first.exists() { (first, second) } else { (second, first) };
    (present.exists() && !absent.exists()).then(|| format!("{present} is not used without {absent}; set that too"))
}

/// The warning names the field and never its value.
pub fn password_in_url(url: &Part) -> Option<String> {
    let (_, rest) = url.text().split_once("://")?;
    let (user, _) = rest.split('/').next()?.rsplit_once('@')?;
    user.contains(':').then(|| {
        format!("{url} holds a password, which anyone who can read this resource sees; give credentials in a Secret")
    })
}
