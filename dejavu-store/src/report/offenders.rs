//! The values that violate a property most often.

use super::plot::percent;
use crate::error::Result;
use crate::show;
use rusqlite::Connection;

const PER_VARIABLE: usize = 5;

pub struct Offenders {
    pub variable: String,
    /// How many values have a violation.
    pub distinct: i64,
    pub worst: Vec<Offender>,
}

pub struct Offender {
    pub value: String,
    pub count: i64,
    pub first_verdict: i64,
}

/// The variables with the fewest values come first, since they say most.
pub fn read(connection: &Connection, check: i64) -> Result<Vec<Offenders>> {
    // SQLite groups on disk, so millions of values need little memory.
    let mut query = connection.prepare_cached(
        "SELECT variable, value, count(*), min(verdict_id) FROM observations
         WHERE check_id = ? AND holds = 0 GROUP BY variable, value ORDER BY variable, value",
    )?;
    let mut all = Vec::<Offenders>::new();
    for group in query.query_map([check], |row| row.try_into())? {
        let (variable, value, count, first_verdict): (String, Option<String>, _, _) = group?;
        let offenders = match all.last_mut() {
            Some(last) if last.variable == variable => last,
            _ => all.push_mut(Offenders { variable, distinct: 0, worst: Vec::new() }),
        };
        offenders.add(value.as_deref(), count, first_verdict);
    }
    all.sort_by_key(|offenders| offenders.distinct);
    Ok(all)
}

impl Offenders {
    fn add(&mut self, value: Option<&str>, count: i64, first_verdict: i64) {
        self.distinct += 1;
        let rank =
            self.worst.partition_point(|it| (it.count, first_verdict) > (count, it.first_verdict));
        if rank < PER_VARIABLE {
            self.worst.insert(rank, Offender { value: show::value(value), count, first_verdict });
            self.worst.truncate(PER_VARIABLE);
        }
    }

    pub fn percent_of_worst(&self, offender: &Offender) -> f64 {
        percent(offender.count, self.worst[0].count)
    }
}
