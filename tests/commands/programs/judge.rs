//! Runs as the binary of a package that depends on one `--lib` crate for each optional part.

/// Prints the violations in `NAME.csv` as `dejavu check` starts them, after the crate's name.
macro_rules! judge {
    ($name:ident, $is_timed:literal, |$event:ident, $values:ident, $time:ident| $verdict:expr) => {
        let trace = std::fs::read_to_string(concat!(stringify!($name), ".csv")).unwrap();
        for (line, number) in trace.lines().zip(1..) {
            let mut fields: Vec<_> = line.split(',').collect();
            let time = if $is_timed { fields.pop().unwrap() } else { "0" };
            let $time: $name::runtime::Time = time.parse().unwrap();
            let ($event, $values) = (fields[0], &fields[1..]);
            for violation in $verdict.unwrap() {
                let (name, property) = (stringify!($name), &violation.property);
                println!("{name}: *** Property {property} violated on event number {number}:");
            }
        }
    };
}

struct Unchanged;

impl locks::runtime::phase::Phase for Unchanged {
    fn process(
        &mut self,
        name: &str,
        values: &[&str],
        time: locks::runtime::Time,
        next: &mut dyn locks::runtime::phase::Next,
    ) -> Result<(), locks::runtime::phase::PhaseError> {
        next.emit(name, values, time)
    }
}

fn main() {
    let mut monitor = payments::Monitor::new();
    judge!(payments, true, |event, values, time| monitor.on(event, values, time));

    let mut monitor = queue::Monitor::new();
    judge!(queue, false, |event, values, _time| monitor.on(event, values));

    let mut monitor = auction::Monitor::new();
    judge!(auction, false, |event, values, _time| {
        use auction::runtime::snapshot::Persist;
        let snapshot = std::mem::take(&mut monitor).snapshot();
        monitor.restore(&snapshot).unwrap();
        monitor.on(event, values)
    });

    let mut pipeline = locks::runtime::phase::Pipeline::new(Unchanged, locks::Monitor::new());
    judge!(locks, false, |event, values, time| pipeline.feed(event, values, time));

    let mut pipeline = quota::pipeline();
    judge!(quota, false, |event, values, time| pipeline.feed(event, values, time));
}
