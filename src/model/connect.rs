//! Reaches the model that a [`ModelSpec`] names.

use std::path::PathBuf;
use std::time::Duration;

use optotype_base::error::{Result, reject};

use super::hosted::Hosted;
use super::{Model, embedded};
use crate::schema::model::{ModelName, ModelSpec, Tiling};

/// How a model is reached. None of it is stored, and all of it may change when a run resumes.
#[derive(Clone, Debug)]
pub struct Transport {
    pub base_url: Option<String>,
    pub weights: Option<PathBuf>,
    pub timeout: Duration,
    pub attempts: u32,
}

/// The hash of an embedded model's weights, which are fetched if need be.
pub fn revision(model: &ModelSpec, transport: &Transport) -> Result<Option<String>> {
    model
        .name
        .repository()
        .map(|repository| embedded::revision(repository, transport.weights.as_deref()))
        .transpose()
}

pub fn connect(model: &ModelSpec, transport: &Transport) -> Result<Box<dyn Model>> {
    match (&model.name, model.name.repository()) {
        (ModelName::Hosted(vendor, name), _) => {
            Ok(Box::new(Hosted::new(*vendor, name, model, transport)?))
        }
        (_, Some(repository)) => embedded::open(
            repository,
            transport.weights.as_deref(),
            model.tiling.unwrap_or(Tiling::Delivered),
        ),
        (_, None) => reject!("an agent needs a model; choose one other than `none`"),
    }
}
