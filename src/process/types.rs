//! What a caller asks of a supervisor, and what it gets back. All of it is plain data.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::progress::Report;

/// What to run, and within which limits.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Launch {
    pub(crate) program: OsString,
    pub(crate) arguments: Vec<OsString>,
    /// The working directory; None is this process's.
    #[serde(with = "path_as_bytes")]
    pub(crate) folder: Option<PathBuf>,
    /// Added to this process's environment.
    pub(crate) environment: Vec<(OsString, OsString)>,
    /// Standard input; None is `/dev/null`.
    #[serde(with = "path_as_bytes")]
    pub(crate) input: Option<PathBuf>,
    /// The socket of a relay, whose standard input and output the program gets in place of its own.
    #[serde(with = "path_as_bytes")]
    pub(crate) relay: Option<PathBuf>,
    /// Wall time, less the time suspended. The tree then gets SIGTERM, and SIGKILL after `grace`.
    pub(crate) time_limit: Option<Duration>,
    /// Bytes resident in the whole tree, past which it is killed.
    pub(crate) memory_limit: Option<u64>,
    /// Soft stack limit in bytes, clamped to what the hard limit and the platform allow. None inherits.
    pub(crate) stack_limit: Option<u64>,
    /// Between SIGTERM and SIGKILL. None is 0.1 s.
    pub(crate) grace: Option<Duration>,
    /// Standard error is also copied to this process's standard error, while the child is polled.
    pub(crate) echo_errors: bool,
    /// A regular expression for the lines, on either output, whose times are wanted.
    pub(crate) progress: Option<String>,
    /// False for judges and builds: the peak memory need not be exact, so it may start in the
    /// quickest way.
    pub(crate) measure_memory: bool,
}

/// How a program ended. Its whole tree has ended by then.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Exit {
    pub(crate) cause: Cause,
    /// Standard output, up to 64 MiB.
    pub(crate) output: Vec<u8>,
    /// Standard error. Of a long one, the first 16 KiB and the last 64 KiB.
    pub(crate) errors: Vec<u8>,
    pub(crate) usage: Usage,
    /// The lines that matched [`Launch::progress`].
    pub(crate) progress: Vec<Report>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Cause {
    Exited(i32),
    Signalled(i32),
    OverTime,
    /// Also if the program ended by itself before the excess was seen.
    OverMemory,
    TooMuchOutput,
    Stopped,
}

/// What a whole tree used.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Usage {
    /// Until the program itself ended, less the time suspended.
    pub(crate) wall: Duration,
    pub(crate) cpu: Duration,
    /// The most that was resident at once.
    pub(crate) peak_bytes: u64,
}

/// serde refuses a `PathBuf` that is not UTF-8, but takes any `OsString`.
mod path_as_bytes {
    use std::ffi::OsString;
    use std::path::PathBuf;

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub(super) fn serialize<S: Serializer>(
        path: &Option<PathBuf>,
        to: S,
    ) -> Result<S::Ok, S::Error> {
        path.as_ref().map(|path| path.as_os_str()).serialize(to)
    }

    pub(super) fn deserialize<'a, D: Deserializer<'a>>(
        from: D,
    ) -> Result<Option<PathBuf>, D::Error> {
        Ok(Option::<OsString>::deserialize(from)?.map(PathBuf::from))
    }
}
