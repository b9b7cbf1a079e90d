//! Keeps the descent after a kick from undoing the kick at once.

/// The part of a kick that the next descent must not undo.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Tabu {
    /// A route ends at this point.
    End(u32),
    /// These points are linked.
    Link(u32, u32),
    /// No new tunnel is dug.
    Walking,
}

impl Tabu {
    /// Whether it forbids a cut between a point and the next, if there is a next.
    #[inline]
    pub(super) fn forbids_cut(self, point: u32, next: Option<u32>) -> bool {
        match next {
            Some(next) => self == Self::Link(point, next) || self == Self::Link(next, point),
            None => self == Self::End(point),
        }
    }
}
