//! Opens SQLite connections to `store.db`, and checks or creates its schema.
//!
//! A database in a later format is refused, for reading as well as for writing.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::ffi::{self, ErrorCode};
use rusqlite::{Connection, OpenFlags, Result, TransactionBehavior};

/// Format 1 was a folder of files: see `migrate`.
pub(in crate::store) const FORMAT: u32 = 2;
/// How long a write waits for another process's transaction.
pub(super) const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

/// Creates the file if it is missing.
pub(super) fn open_for_writing(path: &Path) -> Result<Connection> {
    let mut connection = Connection::open(path)?;
    configure(&connection)?;
    if format(&connection)? == 0 {
        // Switching to WAL ignores the busy timeout, and another runner may be starting too.
        let switch =
            || connection.execute_batch("PRAGMA auto_vacuum = 2; PRAGMA journal_mode = WAL");
        let began = Instant::now();
        while let Err(cause) = switch() {
            if !is_busy(&cause) || began.elapsed() > BUSY_TIMEOUT {
                return Err(cause);
            }
            std::thread::sleep(BUSY_TIMEOUT / 500);
        }
        create_schema(&mut connection)?;
    }
    Ok(connection)
}

/// None if there is no database yet.
pub(super) fn open_for_reading(path: &Path) -> Result<Option<Connection>> {
    let open = |name: &Path, flags| {
        let connection = Connection::open_with_flags(name, flags)?;
        configure(&connection)?;
        Ok((format(&connection)? > 0).then_some(connection))
    };
    if !path.exists() {
        return Ok(None);
    }
    // Reading a WAL database creates two files beside it. If that is not allowed and no writer has
    // left a log, the main file is the whole database and can be read alone.
    open(path, OpenFlags::SQLITE_OPEN_READ_WRITE).or_else(|cause| {
        if fs::metadata(path.with_extension("db-wal")).is_ok_and(|log| log.len() > 0) {
            return Err(cause);
        }
        let bytes = path.as_os_str().as_encoded_bytes().iter();
        let escaped: String = bytes.map(|byte| format!("%{byte:02X}")).collect();
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        open(format!("file:{escaped}?immutable=1").as_ref(), flags)
    })
}

/// An empty database, which SQLite keeps in memory or in an unnamed file.
pub(super) fn open_temporary() -> Result<Connection> {
    let mut connection = Connection::open("")?;
    create_schema(&mut connection)?;
    Ok(connection)
}

pub(super) fn is_damage(cause: &rusqlite::Error) -> bool {
    matches!(cause.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
}

pub(super) fn is_busy(cause: &rusqlite::Error) -> bool {
    cause.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
}

/// A failure that does not come from SQLite, for code that returns its errors.
pub(in crate::store) fn failure(cause: impl ToString) -> rusqlite::Error {
    rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_ERROR), Some(cause.to_string()))
}

fn configure(connection: &Connection) -> Result<()> {
    connection.set_prepared_statement_cache_capacity(64);
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 8000000")
}

fn format(connection: &Connection) -> Result<u32> {
    match connection.query_row("PRAGMA user_version", [], |row| row.get(0))? {
        format @ ..=FORMAT => Ok(format),
        _ => Err(failure("a later version of runner wrote it; upgrade runner")),
    }
}

fn create_schema(connection: &mut Connection) -> Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    if format(&transaction)? == 0 {
        transaction.execute_batch(include_str!("schema.sql"))?;
        transaction.pragma_update(None, "user_version", FORMAT)?;
    }
    transaction.commit()
}
