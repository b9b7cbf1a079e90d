//! Places and times in a scene.

/// A square's index, row by row from the top left.
pub(crate) type Square = u32;
/// A time in the recording. Time 0 shows the task before any action.
pub(crate) type Time = u32;
