//! Reaches the model that a [`ModelSpec`] names.

use optotype_base::error::{Result, reject};

use super::embedded;
use super::queue::Queue;
use super::seam::Model;
use super::spec::{ModelName, ModelSpec, Tiling};
use super::transport::Transport;
use crate::api::client::Hosted;
use crate::editions::Edition;

/// The hash of an embedded model's weights. Nothing is downloaded.
pub fn revision(model: &ModelSpec, transport: &Transport) -> Result<Option<String>> {
    let Some(repository) = model.name.repository() else {
        return Ok(None);
    };
    embedded::revision(repository, transport.weights.as_deref()).map(Some)
}

/// Whether an earlier release recorded this model's weights as `recorded`.
pub fn is_former_revision(model: &ModelSpec, transport: &Transport, recorded: &str) -> bool {
    let folder = transport.weights.as_deref();
    let repository = model.name.repository();
    repository.is_some_and(|name| embedded::is_former_revision(name, folder, recorded))
}

pub fn connect(
    model: &ModelSpec,
    edition: Edition,
    transport: &Transport,
) -> Result<Box<dyn Model>> {
    if let ModelName::Hosted(vendor, name) = &model.name {
        let hosted = Hosted::new(vendor, name, model, edition, transport)?;
        return Ok(Box::new(hosted));
    }
    if let ModelName::Examinee(place) = &model.name {
        return Ok(Box::new(Queue::open(place.dir()?, transport.patience)?));
    }
    let Some(repository) = model.name.repository() else {
        reject!("an agent needs a model; choose one other than `none`");
    };
    let tiling = model.tiling.unwrap_or(Tiling::Delivered);
    embedded::open(repository, transport.weights.as_deref(), tiling)
}
