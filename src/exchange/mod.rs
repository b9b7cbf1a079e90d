//! Answers that come from elsewhere or go elsewhere: folders and zips to merge, and the submission.
//!
//! Every answer is judged on its way in or out, and only the store writes a kept answer.

mod archive;
pub(crate) mod merge;
pub(crate) mod on_best;
pub(crate) mod source;
pub(crate) mod submission;
