//! Opens a store, and refuses any other file.

use crate::error::{Cause, Result};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};
use std::path::{self, Path};
use std::sync::Mutex;
use std::time::Duration;
use std::{fs, thread};

/// The database's `user_version`.
pub const SCHEMA_VERSION: i32 = 1;

const APPLICATION_ID: i32 = i32::from_be_bytes(*b"DjVu");

/// SQLite would take some files shorter than this for empty databases, and overwrite them.
const SMALLEST_DATABASE: u64 = 512;

/// Connections of one process share their locks on the file, which only setting up changes.
static SETTING_UP: Mutex<()> = Mutex::new(());

pub fn open_or_create(path: &Path) -> Result<Connection> {
    let _alone = SETTING_UP.lock();
    let (mut connection, is_empty) = connect(path, OpenFlags::SQLITE_OPEN_CREATE)?;
    if is_empty {
        create(&mut connection)?;
    }
    use_write_ahead_log(&connection)?;
    // A killed process loses no commit this way, and a power cut only the last few.
    connection.pragma_update(None, "synchronous", "normal")?;
    connection.pragma_update(None, "foreign_keys", false)?;
    connection.set_transaction_behavior(TransactionBehavior::Immediate);
    Ok(connection)
}

pub fn open(path: &Path) -> Result<Connection> {
    let _alone = SETTING_UP.lock();
    fs::metadata(path)?;
    let (connection, is_empty) = connect(path, OpenFlags::empty())?;
    connection.pragma_update(None, "query_only", true)?;
    if is_empty { Err(Cause::NoRun(None)) } else { Ok(connection) }
}

/// Also returns whether the database is empty.
fn connect(path: &Path, flags: OpenFlags) -> Result<(Connection, bool)> {
    #[cfg(all(target_os = "linux", target_pointer_width = "64"))]
    crate::locks::tie_to_open_files();
    // Otherwise `:memory:` and `file:a` would not name files.
    let path = path::absolute(path)?;
    if fs::metadata(&path)
        .is_ok_and(|it| !it.is_file() || (1..SMALLEST_DATABASE).contains(&it.len()))
    {
        return Err(Cause::Foreign);
    }
    let mut log = path.clone().into_os_string();
    log.push("-wal");
    let mut connection =
        Connection::open_with_flags(&path, flags | OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    connection.busy_handler(Some(wait_for_lock))?;
    // Closing would otherwise move the log of a refused database into it.
    let keep_log =
        |keep| connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, keep);
    keep_log(Path::new(&log).exists())?;
    let is_empty = is_empty(&connection)?;
    keep_log(false)?;
    Ok((connection, is_empty))
}

/// Fails unless the database is empty or a store that this release knows.
fn is_empty(connection: &Connection) -> Result<bool> {
    let query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
                 FROM pragma_application_id, pragma_user_version";
    match connection.query_row(query, [], |row| <(i32, i32, i64)>::try_from(row))? {
        (0, 0, 0) => Ok(true),
        (APPLICATION_ID, SCHEMA_VERSION, _) => Ok(false),
        (APPLICATION_ID, version, _) if version > SCHEMA_VERSION => Err(Cause::Newer(version)),
        _ => Err(Cause::Foreign),
    }
}

fn create(connection: &mut Connection) -> Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Another process may have been first.
    if is_empty(&transaction)? {
        transaction.execute_batch(include_str!("schema.sql"))?;
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
        transaction.pragma_update(None, "user_version", SCHEMA_VERSION)?;
    }
    Ok(transaction.commit()?)
}

/// With the log, readers never hold up a run. SQLite does not always wait to switch it on.
fn use_write_ahead_log(connection: &Connection) -> Result<()> {
    let is_busy =
        |error: &rusqlite::Error| error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy);
    let start = std::time::Instant::now();
    loop {
        match connection.pragma_update(None, "journal_mode", "wal") {
            Err(error) if is_busy(&error) && start.elapsed() < PATIENCE => thread::sleep(PAUSE),
            result => return Ok(result?),
        }
    }
}

const PATIENCE: Duration = Duration::from_secs(60);

/// Short, to fit into the gaps between another run's transactions.
const PAUSE: Duration = Duration::from_millis(1);

fn wait_for_lock(attempts: i32) -> bool {
    thread::sleep(PAUSE);
    PAUSE * attempts.unsigned_abs() < PATIENCE
}
