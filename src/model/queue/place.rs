//! Where a queue is.

use std::path::{Component, Path, PathBuf};

use optotype_base::error::{Result, reject};

/// It cannot change an answer, so it is never stored, and any two places are equal.
#[derive(Clone, Debug, Default)]
pub struct QueuePlace(Option<PathBuf>);

impl PartialEq for QueuePlace {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl QueuePlace {
    pub fn at(dir: &str) -> Self {
        Self((!dir.is_empty()).then(|| dir.into()))
    }

    pub fn dir(&self) -> Result<&Path> {
        match &self.0 {
            Some(dir) => Ok(dir),
            None => reject!("an examinee's questions wait in a folder; give --model exam:DIR"),
        }
    }

    /// The queue of one arm of an experiment. `chosen` is a place that comes before this one.
    pub fn of_arm(&self, chosen: Option<&Self>, arm: &str) -> Result<Self> {
        let parts = Vec::from_iter(Path::new(arm).components());
        if !matches!(parts[..], [Component::Normal(_)]) {
            reject!("the arm `{arm}` needs a folder of that name for its examinee; rename it");
        }
        let dir = chosen.and_then(|it| it.0.as_ref()).or(self.0.as_ref());
        Ok(Self(dir.map(|dir| dir.join(arm))))
    }
}
