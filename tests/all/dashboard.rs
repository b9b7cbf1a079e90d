//! `runner dashboard`.
