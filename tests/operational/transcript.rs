// The test of generated code includes this file in the crate that it builds.

use dejavu_runtime::phase::{Next, Phase, PhaseError, Verdicts};
use dejavu_runtime::{EventError, Property, Signature, Time};

/// Stands for the monitor of the cases' spec.
struct Recorder(Vec<String>, Verdicts);

impl Next for Recorder {
    fn emit(&mut self, name: &str, values: &[&str], _: Time) -> Result<(), PhaseError> {
        if name == "big" {
            EventError::unless_number(name, "x", &dejavu_runtime::Cell::number(values[0]))?;
        }
        self.0.push([&[name], values].concat().join(","));
        self.1.set((name == "noise").then_some(0));
        Ok(())
    }

    fn verdicts(&self) -> &Verdicts {
        &self.1
    }
}

/// A line for each input with what came of it, and then the last state. The phase is saved and
/// loaded into a new one at every other input.
pub fn transcript<P: Phase>(new: impl Fn() -> P, inputs: &[String]) -> String {
    let signature =
        Signature::new(&[], &[Property { index: 0, name: "quiet", events: &[] }], None, 0);
    let mut recorder = Recorder(Vec::new(), Verdicts::new(&signature));
    let (mut phase, mut text) = (new(), String::new());
    for (number, input) in inputs.iter().enumerate() {
        let (fields, before) = (Vec::from_iter(input.split(',')), phase.save().unwrap());
        if number % 2 == 1 {
            phase = new();
            phase.load(&before).unwrap();
        }
        if let Err(error) = phase.process(fields[0], &fields[1..], Time::ZERO, &mut recorder) {
            assert_eq!(phase.save().unwrap(), before, "{input}");
            recorder.0.push(format!("!{error}"));
        }
        text += &(std::mem::take(&mut recorder.0).join(" ; ") + "\n");
    }
    text + &phase.save().unwrap().escape_ascii().to_string()
}
