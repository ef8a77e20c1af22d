//! Finds the word that was probably meant.

/// Below this, two words have too little in common for one to be a slip for the other.
const LEAST_SIMILARITY: f64 = 0.7;

pub fn nearest<T: AsRef<str>>(written: &str, known: impl IntoIterator<Item = T>) -> Option<T> {
    let written = written.to_lowercase();
    let similarity = |word: &T| strsim::normalized_damerau_levenshtein(&written, &word.as_ref().to_lowercase());
    let rated = known.into_iter().map(|word| (similarity(&word), word));
    rated.filter(|(score, _)| *score >= LEAST_SIMILARITY).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, word)| word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_close_word_is_offered_whatever_its_case() {
        let known = ["Europe/Berlin", "Europe/Dublin"];
        assert_eq!(nearest("EUROPE/BERLN", known), Some("Europe/Berlin"));
        assert_eq!(nearest("Mars/Olympus", known), None);
    }
}
