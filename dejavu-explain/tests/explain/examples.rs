//! What people read.

use crate::explain_last;

const BIDS: &str = "
prop rising : Forall item . Forall a1 . Forall a2 . @ P bid(item, a1) & bid(item, a2) -> a1 < a2";

const FILES: &str = "
pred isOpen(f) = [open(f), close(f))
prop readsOpen : Forall f . read(f) -> isOpen(f)";

macro_rules! example {
    ($name:ident, $spec:expr, $trace:expr) => {
        #[test]
        fn $name() {
            insta::assert_snapshot!(explain_last($spec, $trace));
        }
    };
}

example!(falling_bid, BIDS, "list,chair\nbid,chair,700\nbid,chair,650\n");
example!(rising_bid, BIDS, "list,chair\nbid,chair,700\nbid,chair,750\n");
example!(open_interval, FILES, "open,a\nopen,b\n\nclose,b\nread,a\n");
example!(
    closed_interval,
    FILES,
    &[
        "tick\n".repeat(11),
        "open,a\n".into(),
        "read,b\n".repeat(4058),
        "close,a\nclose,a\nread,a\n".into()
    ]
    .concat()
);
example!(
    never_happened,
    "prop opened : forall f . close(f) -> P open(f)",
    &("open,a\n".repeat(5000) + "close,b\n")
);
example!(
    too_late,
    "prop prompt : Forall id . reply(id) -> Exists route . !cancel(id) S[<=50] request(id, route)",
    &[
        "request,7,/cart,10\n",
        &"tick,20\n".repeat(3000),
        &"tick,40\n".repeat(3000),
        "reply,7,72.5\n"
    ]
    .concat()
);
example!(
    too_early,
    "prop aged : Forall a . payout(a) -> P[>60] enrol(a)",
    "enrol,bob,0\nenrol,ann,100\nenrol,ann,110\npayout,ann,145\n"
);
example!(
    too_soon_again,
    "prop spaced : Forall a . payout(a) -> !(true Z[<=60] payout(a))",
    "payout,ann,100\npayout,ann,145\n"
);
example!(
    no_value_serves,
    "prop reserve : Forall floor . sell(floor) -> exists price . P offer(price) & price >= floor",
    "offer,650\nsell,700\n"
);
example!(seen_values, "prop all : forall x . P greet(x) | P wave(x)", "greet,ann\nwave,bob\n");
example!(unseen_value, "prop all : Forall x . P greet(x)", "greet,ann\n");
example!(
    macro_without_capture,
    "pred owned(m) = Exists t . P lock(t, m)\nprop p : Forall t . free(t) -> !owned(t)",
    "lock,1,2\nfree,2\n"
);
example!(
    recursive_rule,
    "prop up : Forall p . send(p) -> !down(p)
       where down(p) := (@ down(p) & !repair(p)) | fail(p)",
    &["send,1\nfail,1\n", &"repair,2\n".repeat(5000), "send,1\n"].concat()
);

#[test]
fn json_and_dot() {
    let explanation = explain_last("prop p : Forall x . !ask(x)", "ask,1\n");
    let json = dejavu_explain::json(&explanation);
    let file = &explanation.tree.events[0].file;
    insta::assert_snapshot!(
        json.replace(serde_json::to_string(file).unwrap().as_str(), "\"trace.csv\"")
    );
    insta::assert_snapshot!(dejavu_explain::dot(&[explanation]));
}

#[test]
fn values_stay_text() {
    let value = "\"]; x [label=\\N &lt; \u{1b}[31m\u{9b}\u{202e}</script>";
    let trace = format!("ask,\"{}\"\n", value.replace('"', "\"\""));
    let explanation = explain_last("prop p : Forall x . !ask(x)", &trace);
    let (text, json) = (explanation.to_string(), dejavu_explain::json(&explanation));
    let read: dejavu_explain::Explanation = serde_json::from_str(&json).unwrap();
    assert_eq!(read.event.values, [value]);
    let dot = dejavu_explain::dot(&[explanation]);
    assert!(dot.contains(r#"\"\\\"]; x [label=\\\\N &amp;lt; "#), "{dot}");
    for output in [text, json, dot] {
        assert!(!output.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{output}");
    }
}
