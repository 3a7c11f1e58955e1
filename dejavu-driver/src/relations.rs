//! What the monitor stores: for `--mode debug` and `--mode profile`.

use crate::escape::printable;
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

    /// A line for each row that has gone or come since the last call.
    pub fn next(&mut self, monitor: &dyn Monitor) -> String {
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
        if text.is_empty() { "    no change\n".into() } else { text }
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
