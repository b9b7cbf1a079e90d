//! Worker-wrappers (ICFP Contest 2019): wrap every open square of a mine in the fewest steps.

mod action;
mod map;
