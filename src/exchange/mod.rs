//! Answers that come from elsewhere or go elsewhere: folders and zips to merge, and the submission.

mod archive;
pub(crate) mod merge;
pub(crate) mod on_best;
pub(crate) mod source;
pub(crate) mod submission;
