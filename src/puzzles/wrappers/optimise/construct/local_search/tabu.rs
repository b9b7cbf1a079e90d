//! Keeps the descent after a kick from undoing the kick at once.

/// The part of a kick that the next descent must not undo.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Tabu {
    /// A route ends at this point.
    End(u32),
    /// No new tunnel is dug.
    Walking,
}
