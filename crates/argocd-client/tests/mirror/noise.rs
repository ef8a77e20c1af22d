//! Damaged replies are refused or read, and whatever is read can be shown, compared and sent again.

use argocd_client::mirror::{diff, merge, to_json};
use fastrand::Rng;
use prost::Message;

use crate::{APPLICATION, CLUSTER, PROJECT_SPEC, filler::filled};

#[test]
fn no_damage_to_a_reply_panics_or_makes_it_differ_from_itself() {
    let mut rng = Rng::with_seed(5);
    let (mut read, mut refused) = (0, 0);
    for (shape, tries) in [(APPLICATION, 100), (CLUSTER, 1000), (PROJECT_SPEC, 1000)] {
        let whole = shape.from_json(&filled(&shape.bare_schema().unwrap(), &mut rng)).unwrap();
        let bytes = whole.encode_to_vec();
        for _ in 0..tries {
            let mut damaged = bytes.clone();
            for _ in 0..rng.usize(1..4) {
                damaged[rng.usize(..bytes.len())] = if rng.bool() { rng.u8(..128) } else { rng.u8(..) };
            }
            damaged.truncate(rng.usize(..bytes.len() * 8));
            let Ok(mut live) = shape.decode(&damaged) else {
                refused += 1;
                continue;
            };
            assert!(to_json(&live).is_object());
            assert_eq!(diff(&live, &shape.decode(&live.encode_to_vec()).unwrap()), [""; 0], "{damaged:?}");
            merge(&whole, &mut live);
            assert_eq!(diff(&whole, &live), [""; 0], "{damaged:?}");
            read += 1;
        }
    }
    assert!(read > 200 && refused > 200, "{read} were read and {refused} refused");
}
