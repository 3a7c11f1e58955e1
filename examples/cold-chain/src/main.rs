//! The standard command line, with two phases in front of the monitor.

mod monitor {
    include!(concat!(env!("OUT_DIR"), "/cold_chain.rs"));
}

use dejavu_runtime::phase::{Next, Numbering, Phase, PhaseError};
use dejavu_runtime::{EventSignature, Time};
use std::collections::HashMap;
use std::process::ExitCode;

const MOST_CELSIUS: f64 = 8.0;

/// Fewer high readings in a row are only an open door.
const READINGS_UNTIL_WARM: usize = 3;

/// Turns `reading(fridge, celsius)` into `warm(fridge)`, `cold(fridge)` or nothing.
#[derive(Default)]
struct Thermometers {
    high_readings: HashMap<String, usize>,
}

impl Phase for Thermometers {
    fn process(
        &mut self,
        name: &str,
        values: &[&str],
        time: Time,
        next: &mut dyn Next,
    ) -> Result<(), PhaseError> {
        let (fridge, celsius) = match (name, values) {
            ("reading", &[fridge, celsius]) => (fridge, celsius.parse::<f64>()?),
            ("reading", _) => return Err("a reading has a fridge and a temperature".into()),
            _ => return next.emit(name, values, time),
        };
        let count = self.high_readings.entry(fridge.into()).or_default();
        let was_warm = *count >= READINGS_UNTIL_WARM;
        *count = if celsius <= MOST_CELSIUS { 0 } else { *count + 1 };
        match (was_warm, *count >= READINGS_UNTIL_WARM) {
            (false, true) => next.emit("warm", &[fridge], time),
            (true, false) => next.emit("cold", &[fridge], time),
            _ => Ok(()),
        }
    }

    fn inputs(&self) -> Vec<EventSignature> {
        vec![EventSignature::new("reading", &["fridge", "celsius"])]
    }

    /// Violations are numbered by the log's lines.
    fn numbering(&self) -> Numbering {
        Numbering::Raw
    }
}

/// Recalls each batch whose shipping violates `keptCold`.
struct Recalls;

impl Phase for Recalls {
    fn process(
        &mut self,
        name: &str,
        values: &[&str],
        time: Time,
        next: &mut dyn Next,
    ) -> Result<(), PhaseError> {
        next.emit(name, values, time)?;
        if next.verdicts().violated().contains(&monitor::property::KEPT_COLD.index) {
            next.emit("recall", values, time)?;
        }
        Ok(())
    }
}

fn main() -> ExitCode {
    dejavu_driver::main_with(Thermometers::default().then(Recalls), monitor::Monitor::new())
}
