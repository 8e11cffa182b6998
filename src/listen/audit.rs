//! Measures what each request carries, whoever answers it.

use std::collections::HashMap;
use std::path::PathBuf;

use optotype_base::error::{AtPath, Result};
use optotype_base::files::write_whole;
use optotype_base::finding::Finding;

use super::findings;
use super::images::{ImageInspector, MeasuredImage};
use super::named_model::NamedModels;
use super::trends::{Growth, Sizes};
use crate::api::request::{Picture, Request};
use crate::api::wire::Api;

pub struct Auditor {
    models: NamedModels,
    /// Where to keep the images, if the user asked for that.
    image_folder: Option<PathBuf>,
    inspector: ImageInspector,
    /// By role, since a judge may be sent other sizes than the model that acts.
    sizes: HashMap<String, Sizes>,
    pub growth: Growth,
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
        })
    }

    pub fn audit(
        &mut self,
        number: u64,
        api: Api,
        request: &Request,
        is_page_open: bool,
    ) -> Result<Audit> {
        let mut images = Vec::new();
        for picture in &request.pictures {
            self.save(picture)?;
            let rule = self.models.rule_for(request, picture);
            images.push(self.inspector.measure(picture, rule, is_page_open));
        }

        let mut findings = findings::about_transport(api, request);
        findings.extend(findings::about_images(request, &images));
        if let Some(latest) = images.last()
            && let Some(seen) = &latest.seen
        {
            findings.extend(self.sizes.entry(request.role()).or_default().add(seen));
            let newest = (latest.hash.as_str(), seen.image.size);
            self.growth
                .of(request.role())
                .add(number, images.len(), newest, latest.rule.as_ref());
            findings.extend(self.growth.finding());
        }
        Ok(Audit { images, findings })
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
