//! Opens a store, and refuses any other file.

use crate::error::{Cause, Result};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};
use std::path::{self, Path};
use std::sync::Mutex;
use std::time::Duration;
use std::{fs, thread};

/// The database's `user_version`.
pub const SCHEMA_VERSION: i32 = MIGRATIONS.len() as i32;

/// What leads from each version to the next, starting at an empty database.
const MIGRATIONS: [&str; 2] = [include_str!("schema.sql"), include_str!("version-2.sql")];

const APPLICATION_ID: i32 = i32::from_be_bytes(*b"DjVu");

/// SQLite would take some files shorter than this for empty databases, and overwrite them.
const SMALLEST_DATABASE: u64 = 512;

/// Connections of one process share their locks on the file, which only setting up changes.
static SETTING_UP: Mutex<()> = Mutex::new(());

pub fn open_or_create(path: &Path) -> Result<Connection> {
    let _alone = SETTING_UP.lock();
    let (mut connection, version) = connect(path, OpenFlags::SQLITE_OPEN_CREATE)?;
    if version < SCHEMA_VERSION {
        migrate(&mut connection)?;
    }
    use_write_ahead_log(&connection)?;
    // A killed process loses no commit this way, and a power cut only the last few.
    connection.pragma_update(None, "synchronous", "normal")?;
    connection.pragma_update(None, "foreign_keys", false)?;
    connection.set_transaction_behavior(TransactionBehavior::Immediate);
    Ok(connection)
}

/// Leaves a store of an earlier version as it is.
pub fn open(path: &Path) -> Result<Connection> {
    let _alone = SETTING_UP.lock();
    fs::metadata(path)?;
    let (connection, version) = connect(path, OpenFlags::empty())?;
    connection.pragma_update(None, "query_only", true)?;
    if version == 0 { Err(Cause::NoRun(None)) } else { Ok(connection) }
}

/// Makes all commits so far survive a power cut.
pub fn sync(connection: &Connection) -> Result<()> {
    // SQLite syncs its log only for a commit that writes, which setting this always does.
    connection.pragma_update(None, "synchronous", "full")?;
    connection.pragma_update(None, "application_id", APPLICATION_ID)?;
    Ok(connection.pragma_update(None, "synchronous", "normal")?)
}

/// Also returns the version.
fn connect(path: &Path, flags: OpenFlags) -> Result<(Connection, i32)> {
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
    let version = version(&connection)?;
    keep_log(false)?;
    Ok((connection, version))
}

/// Fails unless the database is a store that this release knows, or is empty, which is version 0.
pub fn version(connection: &Connection) -> Result<i32> {
    let query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
                 FROM pragma_application_id, pragma_user_version";
    match connection.query_row(query, [], |row| <(i32, i32, i64)>::try_from(row))? {
        (0, 0, 0) => Ok(0),
        (APPLICATION_ID, version @ 1..=SCHEMA_VERSION, _) => Ok(version),
        (APPLICATION_ID, version, _) if version > SCHEMA_VERSION => {
            Err(Cause::Newer { version, known: SCHEMA_VERSION })
        }
        _ => Err(Cause::Foreign),
    }
}

fn migrate(connection: &mut Connection) -> Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Another process may have been first.
    for migration in &MIGRATIONS[version(&transaction)? as usize..] {
        transaction.execute_batch(migration)?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", SCHEMA_VERSION)?;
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
