//! How a model is reached.

use std::path::PathBuf;
use std::time::Duration;

use crate::api::header::Header;

/// None of this is stored, and all of it may change when a run resumes.
#[derive(Clone, Debug)]
pub struct Transport {
    pub base_url: Option<String>,
    pub headers: Vec<Header>,
    pub weights: Option<PathBuf>,
    pub timeout: Duration,
    /// An examinee's timeout.
    pub patience: Duration,
    pub attempts: u32,
}
