//! The settings at which images are made.

use optotype_base::error::{Result, reject};
use optotype_image::{Chroma, Filter, Format, ImagePath, PathInternals};

use crate::device::command_line::CommandLine;
use crate::device::spec::DeviceSpec;
use crate::editions::Edition;
use crate::stack::delivery::Delivery;

const MOST_SETTINGS: usize = 64;

/// Each list is swept.
#[derive(Clone, Debug, Default)]
pub struct PathChoice {
    pub preset: Option<String>,
    pub max_edge: Vec<u32>,
    /// The max edge is `auto`.
    pub searches_edge: bool,
    pub max_width: Vec<u32>,
    pub max_area: Vec<u32>,
    pub quality: Vec<u8>,
    pub filter: Vec<Filter>,
    pub format: Option<Format>,
    pub chroma: Vec<Chroma>,
}

impl PathChoice {
    pub fn limits_size(&self) -> bool {
        self.searches_edge
            || !(self.max_edge.is_empty() && self.max_width.is_empty() && self.max_area.is_empty())
    }

    fn sets_encoding(&self) -> bool {
        !self.filter.is_empty()
            || !self.quality.is_empty()
            || !self.chroma.is_empty()
            || self.format.is_some()
    }

    /// Whether anything is to be done to the image.
    pub fn changes_image(&self) -> bool {
        self.preset.is_some() || self.limits_size() || self.sets_encoding()
    }

    /// The one setting of `shrink`. With no limit given, a preset has its stack's own, if any.
    pub fn for_shrinking(&self) -> Result<ImagePath> {
        let edition = Edition::newest();
        let preset = self.preset.as_deref();
        let usual_edge = preset.and_then(|name| edition.usual_edge_of(name));
        only_setting(&self.made_by_us(usual_edge.as_slice(), edition)?, "shrink")
    }

    /// A preset that was named treats transparency as its stack does.
    fn made_by_us(&self, usual_edges: &[u32], edition: Edition) -> Result<Vec<ImagePath>> {
        let settings = self.settings(usual_edges, edition)?;
        if self.preset.is_none() {
            return Ok(settings);
        }
        Ok(settings
            .into_iter()
            .map(ImagePath::like_its_stack)
            .collect())
    }

    /// With these edges to choose among, in place of `auto`.
    pub fn among_edges(&self, edges: Vec<u32>) -> Result<Self> {
        let swept_too = [
            self.max_width.len(),
            self.max_area.len(),
            self.quality.len(),
            self.filter.len(),
            self.chroma.len(),
        ];
        if !self.max_edge.is_empty() || swept_too.into_iter().any(|values| values > 1) {
            reject!(
                "`--max-edge auto` searches one path; give it alone, and each other path flag one value"
            );
        }
        Ok(Self {
            max_edge: edges,
            searches_edge: false,
            ..self.clone()
        })
    }

    /// The settings that whoever makes the images is asked for.
    ///
    /// `usual_edges` apply if no size limit was chosen and there is a way to pass one on.
    pub fn settings_for(
        &self,
        delivery: &Delivery,
        device: &DeviceSpec,
        usual_edges: &[u32],
        edition: Edition,
    ) -> Result<Vec<ImagePath>> {
        match delivery {
            Delivery::OurPath => self.made_by_us(usual_edges, edition),
            Delivery::Command(command) => self.asked_of_command(command, usual_edges, edition),
            Delivery::Server => self.asked_of_server(device, usual_edges, edition),
        }
    }

    /// Every combination of the listed values. `usual_edges` apply if no size limit was chosen,
    /// and the preset has none of its own.
    pub fn settings(&self, usual_edges: &[u32], edition: Edition) -> Result<Vec<ImagePath>> {
        if self.searches_edge {
            reject!("only `calibrate` can search for a max edge; give a number of pixels");
        }
        let preset = self.preset.as_deref().unwrap_or(edition.defaults.path);
        let mut base = edition.path_preset(preset)?;
        base.format = self.format.unwrap_or(base.format);
        let has_jpeg_choice = !self.quality.is_empty() || !self.chroma.is_empty();
        if has_jpeg_choice && base.format != Format::Jpeg {
            reject!("only JPEG has a --quality or --chroma; remove them, or use --format jpeg");
        }
        let edges = if self.limits_size() || base.limits_size() {
            &self.max_edge
        } else {
            usual_edges
        };

        let mut settings = vec![base];
        sweep(&mut settings, &self.filter, |path, filter| {
            path.filter = filter
        })?;
        sweep(&mut settings, edges, |path, edge| {
            path.max_edge = Some(edge)
        })?;
        sweep(&mut settings, &self.max_width, |path, width| {
            path.max_width = Some(width)
        })?;
        sweep(&mut settings, &self.max_area, |path, area| {
            path.max_area = Some(area)
        })?;
        sweep(&mut settings, &self.quality, |path, quality| {
            path.quality = quality
        })?;
        sweep(&mut settings, &self.chroma, |path, chroma| {
            path.chroma = chroma
        })?;
        settings.iter().try_for_each(ImagePath::validate)?;
        Ok(settings)
    }

    fn asked_of_command(
        &self,
        command: &CommandLine,
        usual_edges: &[u32],
        edition: Edition,
    ) -> Result<Vec<ImagePath>> {
        let takes_edge = command.mentions("edge");
        let takes_quality = command.mentions("quality");
        let asked = self.settings(if takes_edge { usual_edges } else { &[] }, edition)?;
        let are_told_apart = |one: &ImagePath, other: &ImagePath| {
            (takes_edge && one.max_edge != other.max_edge)
                || (takes_quality && one.quality != other.quality)
        };
        for (index, path) in asked.iter().enumerate() {
            if !asked[..index]
                .iter()
                .all(|other| are_told_apart(path, other))
            {
                reject!(
                    "the command would not be told how these settings differ; \
                     put {{edge}} or {{quality}} in it, or give one setting"
                );
            }
        }
        Ok(asked)
    }

    fn asked_of_server(
        &self,
        server: &DeviceSpec,
        usual_edges: &[u32],
        edition: Edition,
    ) -> Result<Vec<ImagePath>> {
        if self.sets_encoding() {
            reject!("a server encodes its own screenshots; set that in its own flags");
        }
        if server.takes_edge() {
            return self.settings(usual_edges, edition);
        }
        let asked = match server.asked() {
            Some(by_its_own_flags) if !self.limits_size() => vec![by_its_own_flags],
            _ => self.settings(&[], edition)?,
        };
        if asked.len() > 1 {
            reject!(
                "this server cannot be told a size; put {{edge}} in its command, or give one limit"
            );
        }
        Ok(asked)
    }
}

/// For a command that sweeps nothing.
pub fn only_setting(settings: &[ImagePath], command: &str) -> Result<ImagePath> {
    match settings {
        [only] => Ok(*only),
        _ => reject!("`{command}` works at one setting; give each path flag one value"),
    }
}

/// Replaces each setting by one for each distinct value.
fn sweep<T: Copy + PartialEq>(
    settings: &mut Vec<ImagePath>,
    values: &[T],
    set: fn(&mut ImagePath, T),
) -> Result<()> {
    if values.is_empty() {
        return Ok(());
    }
    if settings.len() * values.len() > MOST_SETTINGS {
        reject!("that is more than {MOST_SETTINGS} settings; sweep fewer at a time");
    }
    for mut path in std::mem::take(settings) {
        for (index, value) in values.iter().enumerate() {
            if !values[..index].contains(value) {
                set(&mut path, *value);
                settings.push(path);
            }
        }
    }
    Ok(())
}
