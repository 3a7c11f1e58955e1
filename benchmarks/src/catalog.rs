//! The list of workloads.

use crate::by_hand::Log;
use crate::trace::{Format, Trace};
use crate::workloads::{
    access, locks, manufacturing, operations, ordering, payments, protocols, resources, timing,
};
use fastrand::Rng;
use std::io::{self, BufWriter, Write};
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Group {
    /// Common properties that hash tables can hold
    Core,
    /// Relations of quadratic size, or a verdict over all of the state
    Heavy,
    /// Properties of other trades and shapes
    Wide,
    /// Other traces for the same specs
    Variant,
    /// Ever new identifiers, of which few are alive at once
    Endless,
}

#[derive(Clone)]
pub struct Workload {
    pub name: String,
    pub group: Group,
    /// The name of the spec, which variants share.
    pub spec_name: &'static str,
    pub spec: String,
    pub format: Format,
    pub timed: bool,
    /// Without this, the state grows with the trace, to a twentieth of its length.
    live: Option<usize>,
    long_values: bool,
    generator: fn(&mut Trace),
    monitor: fn(Log),
}

macro_rules! workload {
    ($group:ident, $module:ident::$name:ident, $monitor:ident) => {{
        let spec = include_str!(concat!("../specs/", stringify!($name), ".qtl"));
        Workload::new(Group::$group, stringify!($name), spec, $module::$name, $module::$monitor)
    }};
}

/// Every workload, in the order of the tables.
pub fn catalog() -> Vec<Workload> {
    let mut all = vec![
        workload!(Core, resources::sessions, sessions_by_hand),
        workload!(Core, resources::leases, leases_by_hand),
        workload!(Core, locks::mutex, mutex_by_hand),
        workload!(Core, locks::lock_order, lock_order_by_hand),
        workload!(Core, ordering::bids, bids_by_hand),
        workload!(Core, ordering::watermark, watermark_by_hand),
        workload!(Core, resources::switches, switches_by_hand),
        workload!(Core, timing::deadline, deadline_by_hand).timed(),
        workload!(Core, timing::cooldown, cooldown_by_hand).timed(),
        workload!(Heavy, locks::lockset, lockset_by_hand),
        workload!(Heavy, ordering::queue, queue_by_hand),
        workload!(Heavy, ordering::ancestry, ancestry_by_hand),
        workload!(Wide, access::grants, grants_by_hand),
        workload!(Wide, access::roles, roles_by_hand),
        workload!(Wide, access::signing, signing_by_hand),
        workload!(Wide, access::firewall, firewall_by_hand),
        workload!(Wide, payments::refunds, refunds_by_hand),
        workload!(Wide, payments::cards, cards_by_hand),
        workload!(Wide, payments::limits, limits_by_hand),
        workload!(Wide, payments::approvals, approvals_by_hand),
        workload!(Wide, payments::atm, atm_by_hand),
        workload!(Wide, manufacturing::recalls, recalls_by_hand),
        workload!(Wide, manufacturing::ovens, ovens_by_hand).timed(),
        workload!(Wide, manufacturing::meters, meters_by_hand),
        workload!(Wide, timing::tickets, tickets_by_hand).timed(),
        workload!(Wide, protocols::connections, connections_by_hand),
        workload!(Wide, operations::rollouts, rollouts_by_hand),
        workload!(Wide, operations::jobs, jobs_by_hand),
        workload!(Wide, resources::services, services_by_hand).repeated(resources::SERVICES),
    ];
    all.extend(variants(&all));
    all
}

fn variants(all: &[Workload]) -> Vec<Workload> {
    let variant = |name: &str, suffix: &str| {
        let base = all.iter().find(|workload| workload.name == name).expect("a listed workload");
        Workload { name: format!("{name}-{suffix}"), group: Group::Variant, ..base.clone() }
    };
    let small = |name| Workload { live: Some(10), ..variant(name, "small") };
    let long = |name| Workload { long_values: true, ..variant(name, "long") };
    let endless =
        |name| Workload { group: Group::Endless, live: Some(1000), ..variant(name, "endless") };
    let (format, monitor) = (resources::SESSIONS_JSON, resources::sessions_json_by_hand);
    let mut variants = Vec::from(["sessions", "mutex", "lockset"].map(small));
    variants.extend(["sessions", "queue"].map(long));
    variants.push(Workload { generator: ordering::deep_ancestry, ..variant("ancestry", "deep") });
    variants.push(Workload { format, monitor, ..variant("sessions", "json") });
    variants.extend(["sessions", "grants", "jobs", "signing", "deadline", "tickets"].map(endless));
    variants
}

impl Workload {
    fn new(
        group: Group,
        name: &'static str,
        spec: &str,
        generator: fn(&mut Trace),
        monitor: fn(Log),
    ) -> Self {
        Self {
            name: name.to_owned(),
            group,
            spec_name: name,
            spec: spec.to_owned(),
            format: Format::Csv,
            timed: false,
            live: None,
            long_values: false,
            generator,
            monitor,
        }
    }

    fn timed(self) -> Self {
        Self { timed: true, ..self }
    }

    fn repeated(self, count: usize) -> Self {
        let spec = (0..count).map(|n| self.spec.replace("_N", &format!("_{n}"))).collect();
        Self { spec, ..self }
    }

    pub fn named(name: &str) -> Result<Self, String> {
        let all = catalog();
        all.iter().find(|workload| workload.name == name).cloned().ok_or_else(|| {
            let names: Vec<_> = all.iter().map(|workload| workload.name.as_str()).collect();
            format!("the workloads are {}", names.join(", "))
        })
    }

    /// A name from which a monitor can tell the trace's format.
    pub fn file_name(&self) -> String {
        let extension = if self.format == Format::Csv { "csv" } else { "jsonl" };
        format!("{}{}.{extension}", self.name, if self.timed { ".timed" } else { "" })
    }

    pub fn write_trace(&self, length: usize, seed: u64, out: impl Write) -> io::Result<()> {
        let mut out = BufWriter::new(out);
        let mut trace = Trace {
            rng: Rng::with_seed(seed),
            live: self.live.unwrap_or((length / 20).max(4)),
            length,
            now: 0,
            issued: 0,
            timed: self.timed,
            long_values: self.long_values,
            format: self.format,
            out: &mut out,
            written: Ok(0),
        };
        (self.generator)(&mut trace);
        trace.written?;
        out.flush()
    }

    /// Runs the hand-written monitor, which writes `event_number property` for each violation.
    pub fn by_hand(&self, path: &Path, out: impl Write) -> io::Result<()> {
        let mut out = BufWriter::new(out);
        (self.monitor)(Log { path, out: &mut out });
        out.flush()
    }
}
