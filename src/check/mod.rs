//! `check`: puts a stack through its paces, with four screenshots and then every action that it offers.

mod analysis;
mod driving;
mod examiner;
pub mod flags;
mod listing;
mod offer;
mod report;
mod safety;
#[cfg(test)]
mod simulated;
mod visit;

use optotype_base::error::Result;
use optotype_chart::screen::Screen;

use self::analysis::{Check, Expectations};
use self::examiner::Examiner;
use crate::device;
use crate::device::DeviceAccess;
use crate::device::command_line::CommandLine;
use crate::device::spec::{Capture, DeviceSpec};
use crate::editions::Edition;
use crate::model::provider::ProviderRules;
use crate::model::spec::{ModelName, ModelSpec};
use crate::options::{PathChoice, only_setting};
use crate::render::progress::warn_of_the_mouse;
use crate::stack::delivery::Delivery;

/// What a user's command is asked for if it takes an edge and none is given.
const COMMAND_EDGE: u32 = 1024;

pub struct CheckOptions {
    pub screen: Option<Screen>,
    /// That of the first chart.
    pub seed: u64,
    /// The agent maps image pixels to click units itself.
    pub agent_converts: bool,
    /// Its provider's rule is applied. It is not called.
    pub model: Option<ModelName>,
    pub device: DeviceSpec,
    pub path: PathChoice,
    pub through: Option<CommandLine>,
    pub access: DeviceAccess,
    /// A baseline's, whose charts this run must show too.
    pub edition: Option<Edition>,
}

pub fn check(options: &CheckOptions) -> Result<Check> {
    let edition = options.edition.unwrap_or_else(Edition::newest);
    let spec = options.device.for_charts(Edition::newest())?;
    let delivery = Delivery::of(&spec, options.through.as_ref());
    let usual_edges: &[u32] = match delivery {
        Delivery::Command(_) => &[COMMAND_EDGE],
        Delivery::OurPath | Delivery::Server => &[],
    };
    let settings = options
        .path
        .settings_for(&delivery, &spec, usual_edges, edition)?;
    let asked = only_setting(&settings, "check")?;
    delivery.check_placeholders()?;

    let (mut rule, mut server) = (None, None);
    if let Some(name) = &options.model {
        let rules = ProviderRules::load(None)?;
        rule = rules.for_model(&ModelSpec::named(name.clone()))?;
        server = rules
            .server(Some(&name.to_string()), rule.as_ref(), None)
            .cloned();
    }
    let expected = Expectations {
        screen: options.screen,
        size: asked.limits_size().then_some(asked),
        agent_converts: options.agent_converts,
        rule,
        server,
        edition,
    };

    // Our own path is applied only when asked for, so that a bare capture can be checked.
    let is_bare = delivery == Delivery::OurPath && !options.path.changes_image();
    let setting = (!is_bare).then_some(asked);
    let mut examiner = Examiner::new(
        edition,
        options.seed,
        delivery,
        setting,
        options.access.timeout,
    )?;
    examiner.asked_screen = options.screen;
    examiner.rule = expected.rule.clone();
    let mut examined = if spec.capture() == Capture::Render {
        examiner.examine_drawn(options.screen.unwrap_or(edition.default_screen()))?
    } else {
        warn_of_the_mouse(&spec);
        // A screen that is given spares a desktop's first screenshot, and is never needed here.
        let screen = match spec.capture() {
            Capture::Commands => Some(options.screen.unwrap_or_default()),
            _ => options.screen,
        };
        let mut device = device::connect(&spec, screen, asked.max_edge, &options.access)?;
        examiner.examine(&mut *device)?
    };
    examined.shows_only_our_page = matches!(spec.capture(), Capture::Render | Capture::Chromium);
    Ok(Check::of(&examined, &expected))
}
