//! Tests through the `runner` binary. They share one executable, which saves link time.

mod arguments;
mod common;
mod compare;
mod merge;
mod play;
mod rectangles;
mod rooms;
mod show;
mod wrappers;
