//! Property tests that are seeded, and input for fuzzing a parser.

use std::cell::RefCell;

use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::{Config, RngAlgorithm, TestRng, TestRunner},
};

/// Checks the same `cases` inputs in every run. If `check` panics, so does this, with the smallest input that makes it.
pub fn for_all<S: Strategy>(cases: u32, inputs: S, check: impl FnMut(S::Value)) {
    let (config, check) = (Config { cases, failure_persistence: None, ..Config::default() }, RefCell::new(check));
    let outcome =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::XorShift)).run(&inputs, |input| {
            check.borrow_mut()(input);
            Ok(())
        });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

fn piece(pieces: &[&str]) -> impl Strategy<Value = String> + use<> {
    select(Vec::from_iter(pieces.iter().map(ToString::to_string)))
}

/// Texts of up to `length` of these pieces.
pub fn texts(pieces: &[&str], length: usize) -> impl Strategy<Value = String> + use<> {
    vec(piece(pieces), 0..=length).prop_map(|pieces| pieces.concat())
}

/// Copies of a sound text, in each of which a few short stretches are replaced by one of `pieces`.
pub fn damaged(text: &str, pieces: &[&str]) -> impl Strategy<Value = String> + use<> {
    (Just(text.to_owned()), vec((any::<Index>(), 0..3_usize, piece(pieces)), 1..=3)).prop_map(|(mut text, edits)| {
        for (at, length, piece) in edits {
            let start = text.floor_char_boundary(at.index(text.len() + 1));
            text.replace_range(start..text.floor_char_boundary(start + length), &piece);
        }
        text
    })
}
