//! No text makes the parser or the renderer panic. Set `PROPTEST_CASES` for a longer run.

use dejavu_syntax::{Severity, parse, render};
use proptest::prelude::*;
use proptest::sample::{Index, select};

const SEED: &str = "event a ( x ) , b \n pred m ( x , y ) = [ a ( x ) , b ) | x < y | @ r ( y ) \n \
    prop p : Forall x . m ( x , 1.5 ) -> b S [<= 3 ] P a ( \"é\" ) \n \
    where r ( x ) := m ( x , x ) <-> b , s := ! b Z [<= 0 ] true";

fn exercise(source: &str) {
    let parsed = parse(source);
    let failed = parsed.diagnostics.iter().any(|found| found.severity == Severity::Error);
    assert_eq!(parsed.spec.is_none(), failed);
    for label in parsed.diagnostics.iter().flat_map(|found| &found.labels) {
        assert!(source.get(label.span.start..label.span.end).is_some());
    }
    let text = render(&parsed.diagnostics, "spec.qtl", source, false);
    assert!(!text.contains(|c: char| c.is_control() && c != '\n'));
    if let Some(spec) = parsed.spec {
        let _ = (spec.fingerprint(), spec.first_time_bound(&spec.properties));
    }
}

fn piece() -> impl Strategy<Value = String> {
    let odd = ["", "\"", "\\", "/*", "*/", "//", "\r", "\t", "\u{feff}", "\u{301}", "漢", "\0"];
    let known: Vec<_> = SEED.split(' ').chain(odd).map(String::from).collect();
    prop_oneof![8 => select(known), 1 => "(?s).{0,3}", 1 => "[ 漢\t\u{301}é]{100,200}"]
}

#[test]
fn the_seed_is_well_formed() {
    assert!(parse(SEED).spec.is_some());
}

proptest! {
    #[test]
    fn damaged_specs(edits in prop::collection::vec((any::<Index>(), piece()), 1..5)) {
        let mut words: Vec<_> = SEED.split(' ').map(String::from).collect();
        for (at, piece) in edits {
            *at.get_mut(&mut words) = piece;
        }
        exercise(&words.join(" "));
    }

    #[test]
    fn jumbled_tokens(pieces in prop::collection::vec(piece(), 0..30), glue in " ?") {
        exercise(&pieces.join(&glue));
    }
}
