//! The hand-written monitors, as a program with nothing else in it: `by-hand WORKLOAD TRACE`.

use anyhow::{Error, Result, bail};
use dejavu_benchmarks::Workload;
use std::{env, io};

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args().collect();
    let [_, name, trace] = &arguments[..] else { bail!("usage: by-hand WORKLOAD TRACE") };
    let workload = Workload::named(name).map_err(Error::msg)?;
    Ok(workload.by_hand(trace.as_ref(), io::stdout().lock())?)
}
