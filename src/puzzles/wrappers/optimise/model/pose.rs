//! Positions on the grid, packed into integers.

/// A square's index in the flat array.
pub(crate) type Cell = u32;

/// A cell and a facing, in anticlockwise quarter turns from +x.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub(crate) struct Pose(u32);

impl Pose {
    #[inline]
    pub(crate) fn new(cell: Cell, facing: usize) -> Self {
        Self(cell << 2 | facing as u32 & 3)
    }

    #[inline]
    pub(crate) fn cell(self) -> Cell {
        self.0 >> 2
    }

    #[inline]
    pub(crate) fn facing(self) -> usize {
        self.index() & 3
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub(crate) fn shifted(self, offset: i32) -> Self {
        Self(self.0.wrapping_add_signed(offset << 2))
    }

    #[inline]
    pub(crate) fn turned(self, quarters: usize) -> Self {
        Self::new(self.cell(), self.facing() + quarters)
    }

    /// The number of turns that give this pose the facing of `other`.
    #[inline]
    pub(crate) fn turns_to(self, other: Self) -> u32 {
        [0, 1, 2, 1][other.0.wrapping_sub(self.0) as usize & 3]
    }
}
