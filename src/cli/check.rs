//! `optotype check`

use anyhow::ensure;
use clap::Args;
use optotype_chart::screen::Screen;
use optotype_image::ImagePath;

use crate::analysis::check::{Check, Expectations};
use crate::cli::ci::CiFlags;
use crate::cli::devices::{DeviceFlags, ThroughFlag, asked_of_server};
use crate::cli::options::PathFlags;
use crate::report;
use crate::report::Output;
use crate::run::check::{Examiner, Processing};
use crate::schema::device::Capture;
use crate::schema::model::{ModelName, ModelSpec};
use crate::schema::provider::ProviderRules;

#[derive(Args)]
pub struct Arguments {
    /// A preset, or points and scale as in 1920x1080@1 [default: a server's or a phone's own; else iphone-17-pro-max]
    #[arg(long)]
    screen: Option<Screen>,
    /// Your agent maps image pixels to click units itself, so a difference between them is no fault
    #[arg(long)]
    agent_converts: bool,
    /// Also predict what this model's provider does to the image, as in anthropic/NAME; it is not called
    #[arg(long)]
    model: Option<ModelName>,
    /// That of the first chart
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    device: DeviceFlags,
    #[command(flatten)]
    path: PathFlags,
    #[command(flatten)]
    through: ThroughFlag,
    #[command(flatten)]
    ci: CiFlags,
}

fn only(settings: Vec<ImagePath>) -> anyhow::Result<ImagePath> {
    ensure!(
        settings.len() == 1,
        "`check` works at one setting; give each path flag one value"
    );
    Ok(settings[0])
}

pub fn run(arguments: Arguments) -> anyhow::Result<Output> {
    let Arguments { screen, path, .. } = &arguments;
    let (spec, reach) = (
        arguments.device.spec(Some(Capture::Render))?,
        arguments.device.access.options()?,
    );
    let (asked, processing) = match arguments.through.with(path, &[1024], &reach)? {
        Some((command, asked)) => {
            only(asked).map(|asked| (asked, Processing::Theirs(command, asked)))?
        }
        None if spec.mcp.is_some() => (only(asked_of_server(&spec, path, &[])?)?, Processing::None),
        None => path.one(&[]).map(|asked| {
            (
                asked,
                if path.is_given() {
                    Processing::Ours(asked)
                } else {
                    Processing::None
                },
            )
        })?,
    };
    let rule = arguments
        .model
        .clone()
        .map(|name| ProviderRules::load(None)?.for_model(&ModelSpec::named(name)))
        .transpose()?
        .flatten();
    let size = asked.limits_size().then_some(asked);
    let expected = Expectations {
        screen: *screen,
        size,
        agent_converts: arguments.agent_converts,
        rule,
    };
    let examiner = Examiner::new(arguments.seed, processing)?;
    arguments.ci.around("check", || {
        let examined = match spec.capture() {
            Capture::Render => examiner.of_drawn(screen.unwrap_or_default())?,
            _ => examiner.of_device(&mut *crate::device::connect(
                &spec,
                *screen,
                asked.max_edge,
                &reach,
            )?)?,
        };
        Ok(report::check::output(&Check::of(&examined, &expected)))
    })
}
