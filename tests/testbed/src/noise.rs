//! Seeded input for fuzzing a parser.

use fastrand::Rng;

/// Texts of up to `length` of these pieces.
pub fn texts<'a>(pieces: &'a [&str], length: usize) -> impl Iterator<Item = String> + 'a {
    let mut rng = Rng::with_seed(1);
    (0..20_000).map(move |_| (0..rng.usize(..=length)).map(|_| *rng.choice(pieces).unwrap()).collect())
}

/// Copies of a sound text, in each of which a few short stretches are replaced by one of `pieces`.
pub fn damaged<'a>(text: &'a str, pieces: &'a [&str]) -> impl Iterator<Item = String> + 'a {
    let mut rng = Rng::with_seed(1);
    (0..2000).map(move |_| {
        let mut text = text.to_owned();
        for _ in 0..rng.usize(1..=3) {
            let start = text.floor_char_boundary(rng.usize(..=text.len()));
            let end = text.floor_char_boundary(start + rng.usize(..3));
            text.replace_range(start..end, rng.choice(pieces).unwrap());
        }
        text
    })
}
