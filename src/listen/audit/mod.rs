//! Measures what each request carries, whoever answers it.

mod cache;
#[cfg(test)]
mod simulated;
mod turns;

use std::collections::HashMap;
use std::path::PathBuf;

use optotype_base::error::{AtPath, Result};
use optotype_base::files::write_whole;
use optotype_base::finding::{Finding, Severity};

use self::cache::CacheWatch;
use self::turns::Doubles;
use super::findings::{self, ImageInToolMessage};
use super::images::{ImageInspector, MeasuredImage};
use super::named_model::NamedModels;
use super::trends::{Growth, Held, HistoryGrows, Sizes};
use crate::api::request::{Picture, Request};
use crate::api::vendors::openai::chat;
use crate::api::wire::Api;
use crate::model::provider::Server;
use crate::stack::payload::copies::SentTwice;
use crate::stack::payload::files::{as_base64, weight};
use crate::stack::payload::limits::{self, Load};

pub struct Auditor {
    models: NamedModels,
    /// Where to keep the images, if the user asked for that.
    image_folder: Option<PathBuf>,
    inspector: ImageInspector,
    /// By role, since a judge may be sent other sizes than the model that acts.
    sizes: HashMap<String, Sizes>,
    pub growth: Growth,
    doubles: Doubles,
    cache: CacheWatch,
}

pub struct Audit {
    pub images: Vec<MeasuredImage>,
    pub findings: Vec<Finding>,
}

impl Auditor {
    pub fn new(models: NamedModels, image_folder: Option<PathBuf>) -> Result<Self> {
        if let Some(folder) = &image_folder {
            std::fs::create_dir_all(folder).at(folder)?;
        }
        Ok(Self {
            models,
            image_folder,
            inspector: ImageInspector::default(),
            sizes: HashMap::new(),
            growth: Growth::default(),
            doubles: Doubles::default(),
            cache: CacheWatch::default(),
        })
    }

    pub fn audit(
        &mut self,
        number: u64,
        api: Api,
        request: &Request,
        is_page_open: bool,
    ) -> Result<Audit> {
        let server = self.models.server_for(api, request);
        let server = server.as_ref();
        let mut images = Vec::new();
        for picture in &request.pictures {
            self.save(picture)?;
            let rule = self.models.rule_for(request, picture);
            images.push(self.inspector.measure(picture, rule, server, is_page_open));
        }

        let mut findings = Vec::from_iter(turns::as_text(request, &images));
        if api == chat::API && request.pictures.iter().any(|it| it.in_tool_message) {
            findings.push(ImageInToolMessage.raise());
        }
        findings.extend(images.iter().flat_map(|image| image.file_faults.clone()));
        findings.extend(findings::about_images(request, &images));
        let load = load_of(request);
        findings.extend(server.and_then(|server| too_large(load, &images, server)));

        let held = Held::of(number, load, &images, server);
        findings.extend(self.cache.add(request, &images, held.room()));
        if let Some(latest) = images.last()
            && let Some(seen) = &latest.seen
        {
            if !request.ends_with_a_zoom() {
                findings.extend(self.sizes.entry(request.role()).or_default().add(seen));
            }
            self.growth.of(request.role()).add(held, &latest.hash);
            findings.extend(self.growth.finding());
            findings.extend(self.doubles.add(request, &images));
        }
        Ok(Audit { images, findings })
    }

    /// What the requests so far show, and a later one may disprove.
    pub fn habits(&self) -> Vec<Finding> {
        let all = [self.growth.finding(), self.doubles.finding()];
        all.into_iter().flatten().collect()
    }

    fn save(&self, picture: &Picture) -> Result<()> {
        if let Some(folder) = &self.image_folder
            && let Some(image) = picture.encoded()
        {
            let path = folder.join(image.file_name());
            if !path.exists() {
                write_whole(&path, &image.bytes)?;
            }
        }
        Ok(())
    }
}

/// Whether only the last word of [`Auditor::habits`] on this code holds.
pub fn is_of_a_habit(code: &str) -> bool {
    matches!(code, HistoryGrows::CODE | SentTwice::CODE)
}

/// Our busy charts are as heavy as photographs, which the agent's own pages may never be.
fn too_large(load: Load, images: &[MeasuredImage], server: &Server) -> Option<Finding> {
    let mut finding = limits::too_large(load, server)?;
    let seen = images.iter().filter_map(|image| image.seen.as_ref());
    let busy = seen.filter(|seen| {
        let chart = seen.chart.as_ref();
        chart.is_some_and(|chart| chart.spec.as_deref() == Some("busy"))
    });
    let in_busy: usize = busy.map(|seen| as_base64(seen.image.bytes)).sum();
    let bytes = load.bytes.saturating_sub(in_busy);
    if limits::too_large(Load { bytes, ..load }, server).is_none() {
        finding.severity = Severity::Note;
        finding.message += &format!(
            " Charts as busy as photographs make up {}, so plainer pages pass the limit later.",
            weight(in_busy)
        );
    }
    Some(finding)
}

fn load_of(request: &Request) -> Load {
    let files = request.pictures.iter().filter_map(|it| it.bytes.as_ref());
    let weights = files.map(|file| as_base64(file.len()));
    Load {
        bytes: request.bytes,
        images: request.pictures.len(),
        in_images: weights.clone().sum(),
        heaviest: weights.max().unwrap_or(0),
    }
}
