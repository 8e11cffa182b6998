//! Measures the images of a request.

use std::collections::HashMap;

use optotype_base::files::sha256;
use optotype_base::finding;
use optotype_base::finding::{Finding, Severity};
use optotype_chart::observer::findings::{Bars, BlankFrame, NoChart, Sheared, Stretched};
use optotype_chart::observer::{Inspection, inspect};
use optotype_image::ImageInfo;

use super::event::Arrived;
use crate::api::request::Picture;
use crate::model::provider::Rule;
use crate::model::spec::Detail;
use crate::stack::image_faults;

const MOST_REMEMBERED: usize = 2000;

finding! {
    /// An image was given by link or file id. `listen` never fetches those, so it was not measured.
    pub ImageNotFetched = "image_not_fetched", Note at Request;
    message("An image was given by link or file id, and was not fetched.");
    fix("Send it as base64 to have it measured.");

    /// An image in a request cannot be decoded, so the real API would refuse it. Its base64 may
    /// have been cut short.
    pub ImageUnreadable(cause: String) = "image_unreadable", Fault at Request;
    message("An image cannot be read: {cause}.");
    fix("Send whole base64, in the API's own image part.");
}

pub struct MeasuredImage {
    declared_type: Option<String>,
    detail: Option<Detail>,
    pub hash: String,
    /// The provider's, for this image's own settings.
    pub rule: Option<Rule>,
    /// `None` if the image was not fetched or cannot be read.
    pub seen: Option<Inspection>,
    pub findings: Vec<Finding>,
}

impl MeasuredImage {
    pub fn info(&self) -> Option<&ImageInfo> {
        self.seen.as_ref().map(|seen| &seen.image)
    }
}

/// What is seen in the last image, which is the one that a model would act on.
pub fn latest_seen(images: &[MeasuredImage]) -> Option<&Inspection> {
    images.last()?.seen.as_ref()
}

impl From<MeasuredImage> for Arrived {
    fn from(measured: MeasuredImage) -> Self {
        let unread = Self {
            declared_type: measured.declared_type,
            detail: measured.detail,
            ..Self::default()
        };
        let Some(seen) = measured.seen else {
            return unread;
        };
        Self {
            predicted: measured.rule.map(|rule| rule.predict(seen.image.size)),
            image: Some(seen.image),
            chart: seen.chart,
            matrix: seen.matrix,
            markers: seen.markers,
            ..unread
        }
    }
}

#[derive(Default)]
pub struct ImageInspector {
    /// By hash, since a history brings each image again and again.
    inspected: HashMap<String, Result<Inspection, String>>,
}

impl ImageInspector {
    pub fn measure(
        &mut self,
        picture: &Picture,
        rule: Option<Rule>,
        is_page_open: bool,
    ) -> MeasuredImage {
        let declared_type = picture.declared_type.clone();
        let hash = sha256(picture.bytes.as_deref().unwrap_or_default());
        let (findings, seen) = match self.inspect(picture, &hash) {
            Ok(seen) => (
                findings_in(&seen, declared_type.as_deref(), is_page_open),
                Some(seen),
            ),
            Err(finding) => (vec![finding], None),
        };
        MeasuredImage {
            declared_type,
            detail: picture.detail,
            hash,
            rule,
            seen,
            findings,
        }
    }

    /// The error says why there is nothing to measure.
    fn inspect(&mut self, picture: &Picture, hash: &str) -> Result<Inspection, Finding> {
        let bytes = picture
            .bytes
            .as_ref()
            .ok_or_else(|| ImageNotFetched.raise())?;
        if self.inspected.len() >= MOST_REMEMBERED {
            self.inspected.clear();
        }
        let inspected = self
            .inspected
            .entry(hash.to_owned())
            .or_insert_with(|| inspect(bytes, None).map_err(|error| error.to_string()));
        inspected
            .clone()
            .map_err(|cause| ImageUnreadable(cause).raise())
    }
}

fn findings_in(seen: &Inspection, declared_type: Option<&str>, is_page_open: bool) -> Vec<Finding> {
    let mut findings = seen.findings.clone();
    for finding in &mut findings {
        // An agent sees other screens on its way to the chart. On the page, its clicks show whether
        // it allows for bars or a stretch.
        let is_for_clicks = matches!(finding.code, Bars::CODE | Stretched::CODE);
        let is_other_screen = seen.chart.is_none() && is_of_missing_chart(finding);
        if is_other_screen || (is_for_clicks && is_page_open) {
            finding.severity = Severity::Note;
        }
    }
    if let Some(declared) = declared_type {
        findings.extend(image_faults::wrong_media_type(declared, &seen.image));
    }
    findings
}

/// What is said of an image in which a chart was expected and not found.
pub fn is_of_missing_chart(finding: &Finding) -> bool {
    matches!(
        finding.code,
        NoChart::CODE | BlankFrame::CODE | Sheared::CODE
    )
}
