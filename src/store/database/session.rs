//! Runs SQL on an open database, and converts the values of its columns.

use std::path::Path;

use jiff::Timestamp;
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Connection, OptionalExtension, Params, Result, Row, ToSql};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::Digest;

/// A connection for the length of one read or one transaction.
pub(in crate::store) struct Session<'a> {
    pub(super) connection: &'a Connection,
    /// The `.runner` folder.
    pub(in crate::store) folder: &'a Path,
    /// False for a temporary database, which holds even large contents itself.
    pub(super) writes_files: bool,
}

impl Session<'_> {
    /// Returns how many rows were changed.
    pub(in crate::store) fn execute(&self, sql: &str, values: impl Params) -> Result<usize> {
        self.connection.prepare_cached(sql)?.execute(values)
    }

    pub(in crate::store) fn rows<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnMut(&Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.connection.prepare_cached(sql)?.query_map(values, read)?.collect()
    }

    /// The first row, if there is one.
    pub(in crate::store) fn row<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnOnce(&Row) -> Result<T>,
    ) -> Result<Option<T>> {
        self.connection.prepare_cached(sql)?.query_row(values, read).optional()
    }

    /// The one number that a query gives.
    pub(in crate::store) fn number(&self, sql: &str, values: impl Params) -> Result<i64> {
        Ok(self.row(sql, values, |row| row.get::<_, Option<i64>>(0))?.flatten().unwrap_or(0))
    }
}

/// The present time, as columns hold it.
pub(in crate::store) fn now() -> i64 {
    Timestamp::now().as_microsecond()
}

/// A value that a column holds as JSON text.
pub(in crate::store) struct Json<T>(pub(in crate::store) T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, column: Assign) -> Result<()> {
        let text = serde_json::to_string(&self.0);
        text.map_err(|cause| rusqlite::Error::ToSqlConversionFailure(cause.into()))?.to_sql(column)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        serde_json::from_slice(value.as_bytes()?).map(Json).map_err(FromSqlError::other)
    }
}

impl ToSql for Digest {
    fn to_sql(&self, column: Assign) -> Result<()> {
        self.to_string().to_sql(column)
    }
}

impl FromSql for Digest {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        value.as_str()?.parse().map_err(FromSqlError::other)
    }
}
