//! Tests through the `runner` binary. They share one executable, which saves link time.

mod arguments;
mod common;
mod play;
mod rectangles;
mod show;
