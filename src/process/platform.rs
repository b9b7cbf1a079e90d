//! The interface that each platform's file provides. `linux.rs` documents every item.

#[cfg(target_os = "linux")]
use super::linux as system;
#[cfg(target_os = "macos")]
use super::macos as system;

pub(super) use self::system::{
    MAXRSS_UNIT, adopt_orphans, all_processes, children, die_with_parent, is_alive,
    may_be_inherited_peak, own_executable, prepare_supervisor, resident_bytes, trim_heap,
    usable_stack,
};
