//! Gathers the claims to test, and answers all of them in one pass over the recording.

use crate::claim::Claim;
use crate::probe::{Answer, Interest, Probe};
use crate::recording::{Block, Recording, failure};
use crate::scope::Scope;
use crate::tree::Binding;
use dejavu_driver::Error;
use dejavu_syntax::Spec;
use foldhash::HashMap;
use std::io;

/// Why a step of an explanation has no result.
pub enum Stop {
    /// It needs the answers of the next pass.
    Pending,
    Failed(Error),
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Failed(failure(error))
    }
}

/// Identifies a claim within a spec. What `seen(x)` means depends on which `x` it is.
type Key = (usize, (String, Vec<usize>), bool, [u64; 2], Vec<Binding>, Vec<Vec<Binding>>);

pub struct Passes<'a> {
    pub recording: &'a mut Recording,
    /// The number of events in the spec.
    events: usize,
    /// `None` until the next pass.
    answers: HashMap<Key, Option<Answer>>,
    keys: Vec<Key>,
    probes: Vec<Probe>,
    interests: Vec<Vec<Interest>>,
}

impl<'a> Passes<'a> {
    pub fn new(spec: &Spec, recording: &'a mut Recording) -> Self {
        let (answers, keys, probes, interests) = Default::default();
        Self { recording, events: spec.events.len(), answers, keys, probes, interests }
    }

    pub fn test(&mut self, scope: Scope, claim: &Claim) -> Result<Answer, Stop> {
        let Claim { formula, holds, from, to, bindings, except } = claim.clone();
        if from > to {
            return Ok(Answer::Holds);
        }
        let variables = formula.free_variables().iter().map(|variable| variable.id).collect();
        let key =
            (scope.index, (formula.to_string(), variables), holds, [from, to], bindings, except);
        if let Some(answer) = self.answers.get(&key) {
            return answer.clone().ok_or(Stop::Pending);
        }
        let Some((probe, interests)) = Probe::new(scope, claim, self.recording)? else {
            self.answers.insert(key, Some(Answer::Unknown));
            return Ok(Answer::Unknown);
        };
        self.answers.insert(key.clone(), None);
        self.keys.push(key);
        self.probes.push(probe);
        self.interests.push(interests);
        Err(Stop::Pending)
    }

    pub fn run(&mut self) -> io::Result<()> {
        let mut done = 0;
        loop {
            let waiting = self.probes.iter().filter(|probe| probe.to > done);
            let Some(event) = waiting.map(|probe| probe.next.max(done + 1)).min() else { break };
            let block = self.recording.block_of(event)?;
            self.read(&block, event);
            done = block.last_event();
        }
        self.interests.clear();
        let answers = self.probes.drain(..).map(|probe| Some(probe.finish()));
        self.answers.extend(self.keys.drain(..).zip(answers));
        Ok(())
    }

    /// Shows each event of the block, from `first` on, to the probes that it concerns.
    fn read(&mut self, block: &Block, first: u64) {
        let (mut audience, mut last) = (Audience::new(self.events), first);
        for (id, probe) in self.probes.iter().enumerate() {
            if probe.next <= block.last_event() && probe.to >= first {
                self.interests[id].iter().for_each(|interest| audience.add(id, interest));
                last = last.max(probe.to);
            }
        }
        let mut values = Vec::new();
        for event in first..=last.min(block.last_event()) {
            values.clear();
            values.extend(block.values(event));
            audience.each(block.index(event), &values, |id| {
                self.probes[id].see(block, event, &values);
            });
        }
    }
}

/// Finds the probes that an event concerns, at a cost that does not depend on the others.
struct Audience<'a> {
    all: Vec<usize>,
    by_event: Vec<Vec<usize>>,
    /// By event and position.
    by_value: Vec<Vec<HashMap<&'a str, Vec<usize>>>>,
}

impl<'a> Audience<'a> {
    fn new(events: usize) -> Self {
        Self { all: Vec::new(), by_event: vec![vec![]; events], by_value: vec![vec![]; events] }
    }

    fn add(&mut self, probe: usize, interest: &'a Interest) {
        match interest {
            Interest::All => self.all.push(probe),
            Interest::Event(event) => self.by_event[*event].push(probe),
            Interest::Value(event, position, text) => {
                let positions = &mut self.by_value[*event];
                positions.resize_with(positions.len().max(position + 1), HashMap::default);
                positions[*position].entry(text).or_default().push(probe);
            }
        }
    }

    fn each(&self, event: Option<usize>, values: &[&str], mut visit: impl FnMut(usize)) {
        self.all.iter().copied().for_each(&mut visit);
        let Some(event) = event else { return };
        self.by_event[event].iter().copied().for_each(&mut visit);
        for (probes, value) in self.by_value[event].iter().zip(values) {
            probes.get(value).into_iter().flatten().copied().for_each(&mut visit);
        }
    }
}
