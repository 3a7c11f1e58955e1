//! The CPU time and peak memory of one whole process.

use crate::answers::{Answers, Dialect};
use crate::workshop::Workshop;
use anyhow::{Context, Result};
use std::fs::{self, File};
use std::io::{self, BufReader};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus, Stdio};

#[derive(Clone, Copy)]
pub struct Usage {
    pub seconds: f64,
    pub megabytes: f64,
}

#[derive(Clone, Copy)]
pub enum Outcome {
    NotRun,
    Done(Usage, Answers),
    /// After this many seconds.
    Stopped(f64),
    Failed,
    WrongAnswers,
}

/// A command that checks a trace, and how it prints violations.
pub struct Program(pub Command, pub Dialect);

impl Outcome {
    pub fn usage(self) -> Option<Usage> {
        if let Self::Done(usage, _) = self { Some(usage) } else { None }
    }

    pub fn answers(self) -> Option<Answers> {
        if let Self::Done(_, answers) = self { Some(answers) } else { None }
    }

    /// The time that the run took or, if it was stopped, the least that it would have.
    pub fn seconds(self) -> Option<f64> {
        if let Self::Stopped(limit) = self { Some(limit) } else { Some(self.usage()?.seconds) }
    }

    pub fn checked(self, expected: Option<Answers>) -> Self {
        match self.answers().zip(expected) {
            Some((found, expected)) if !found.agree(&expected) => Self::WrongAnswers,
            _ => self,
        }
    }
}

impl Workshop {
    /// Runs the programs in turn, several times, and keeps the fastest run of each.
    pub fn race<const N: usize>(&self, mut programs: [Option<Program>; N]) -> Result<[Outcome; N]> {
        let mut best = [Outcome::NotRun; N];
        for _ in 0..self.options.runs {
            for (best, slot) in best.iter_mut().zip(&mut programs) {
                let Some(program) = slot else { continue };
                let outcome = self.measure(program)?.checked(best.answers());
                if outcome.usage().is_none() {
                    (*best, *slot) = (outcome, None);
                } else if best.seconds().is_none() || outcome.seconds() < best.seconds() {
                    *best = outcome;
                }
            }
        }
        Ok(best)
    }

    pub fn measure(&self, Program(command, dialect): &mut Program) -> Result<Outcome> {
        let (output, errors) = (self.directory.join("stdout"), self.directory.join("stderr"));
        command.stdin(Stdio::null()).stdout(File::create(&output)?).stderr(File::create(&errors)?);
        let limit = self.options.time_limit;
        restrict(command, limit, self.options.memory_limit << 20);
        let (status, usage) = run(command)?;
        let answers = Answers::read(BufReader::new(File::open(&output)?), *dialect)?;
        fs::remove_file(output)?;
        // This project's programs exit with 1 after a violation.
        if status.success() || status.code() == Some(1) && answers.count > 0 {
            Ok(Outcome::Done(usage, answers))
        } else if status.signal() == Some(libc::SIGKILL) && usage.seconds > 0.9 * limit as f64 {
            Ok(Outcome::Stopped(limit as f64))
        } else {
            eprintln!("{command:?}: {status}\n{:.2000}", fs::read_to_string(errors)?);
            Ok(Outcome::Failed)
        }
    }
}

pub fn restrict(command: &mut Command, seconds: u64, bytes: u64) {
    let limits = [(libc::RLIMIT_CPU, seconds), (libc::RLIMIT_DATA, bytes), (libc::RLIMIT_CORE, 0)];
    let apply = move || {
        for (resource, limit) in limits {
            // SAFETY: the pointer is to a live `rlimit`.
            unsafe {
                libc::setrlimit(resource, &libc::rlimit { rlim_cur: limit, rlim_max: limit })
            };
        }
        Ok(())
    };
    // SAFETY: `apply` makes system calls only, which is allowed between fork and exec.
    unsafe { command.pre_exec(apply) };
}

/// The usage includes that of the process's own children.
pub fn run(command: &mut Command) -> Result<(ExitStatus, Usage)> {
    let id = command.spawn().with_context(|| format!("cannot start {command:?}"))?.id();
    // SAFETY: an `rusage` is all integers.
    let (mut status, mut usage) = (0, unsafe { std::mem::zeroed::<libc::rusage>() });
    // SAFETY: both pointers are to live locals, and nothing else waits for this child.
    if unsafe { libc::wait4(id.cast_signed(), &mut status, 0, &mut usage) } < 0 {
        return Err(io::Error::last_os_error().into());
    }
    let times = [usage.ru_utime, usage.ru_stime];
    let seconds = times.iter().map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6).sum();
    let unit = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
    let megabytes = usage.ru_maxrss as f64 * unit / 1e6;
    Ok((ExitStatus::from_raw(status), Usage { seconds, megabytes }))
}
