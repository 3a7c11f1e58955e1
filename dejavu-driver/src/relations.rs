//! What the monitor stores: for `--mode debug` and `--mode profile`.

use crate::escape::printable;
use crate::output::push_event;
use crate::trace::Event;
use dejavu_runtime::{Label, Monitor};

/// The rows of each relation when they were last shown.
pub struct Changes(Vec<Vec<String>>);

impl Changes {
    /// Also returns the formula and the rows of each relation.
    pub fn new(monitor: &dyn Monitor) -> (Self, String) {
        let (mut text, contents) = (String::new(), monitor.contents());
        for (Label { name, formula, .. }, rows) in monitor.labels().into_iter().zip(&contents) {
            text += &format!("{name} stores {}\n", printable(formula));
            text.extend(rows.iter().map(|row| format!("    {row}\n")));
        }
        (Self(contents), text + "\n")
    }

    /// The event, and a line for each row that has gone or come since the last call.
    pub fn after(&mut self, number: u64, event: &Event<'_>, monitor: &dyn Monitor) -> String {
        let (mut text, contents) = (String::new(), monitor.contents());
        for ((Label { name, .. }, old), new) in
            monitor.labels().into_iter().zip(&self.0).zip(&contents)
        {
            for (sign, rows, others) in [('-', old, new), ('+', new, old)] {
                let changed = rows.iter().filter(|row| others.binary_search(row).is_err());
                text.extend(changed.map(|row| format!("    {sign} {name} {row}\n")));
            }
        }
        self.0 = contents;
        let (mut shown, text) =
            (Vec::new(), if text.is_empty() { "    no change\n" } else { &text });
        push_event(&mut shown, event);
        format!("After event {number}, {}:\n{text}\n", String::from_utf8_lossy(&shown))
    }
}

pub fn profile(monitor: &dyn Monitor) -> String {
    let rows = monitor.inspect().into_iter().map(|relation| {
        let formula = printable(&relation.formula).replace('"', "\"\"");
        let (name, seconds) = (relation.name, relation.time.as_secs_f64());
        format!("{name},{},{},{seconds:.6},\"{formula}\"\n", relation.rows, relation.bytes)
    });
    std::iter::once("\nrelation,rows,bytes,seconds,formula\n".into()).chain(rows).collect()
}
