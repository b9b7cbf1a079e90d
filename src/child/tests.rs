//! Real programs under real keepers.
