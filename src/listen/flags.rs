//! `optotype listen`

use std::net::{IpAddr, SocketAddr};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgGroup, Args};
use serde_json::{Value, json};

use super::named_model::NamedModels;
use super::report;
use super::watch::USUAL_PATIENCE;
use super::{Options, Pointer, Summary, Template, Update, listen};
use crate::device::command_line::CommandLine;
use crate::findings::baseline::GatedCommand;
use crate::findings::ci_flags::CiFlags;
use crate::findings::outcome::Standard;
use crate::model::cost::{Limits, Prices};
use crate::model::provider::ProviderRules;
use crate::model::spec::ModelName;
use crate::options::flags::timeout;
use crate::render::output::Output;
use crate::render::terminal::{
    print_json, print_text, print_text_to_stderr, print_to_stderr, stdout_failure,
};
use crate::stack::pointing::{Convention, Order};
use crate::stack::report_flag::ReportFlag;

const USUAL_PORT: u16 = 8787;
const EXAMINEES_PATIENCE: Duration = Duration::from_secs(900);
const USUAL_CLICKS: usize = 6;
/// A real model's clicks scatter, and one may be on another marker.
const REAL_MODELS_CLICKS: usize = 8;

#[derive(Args)]
#[command(group = ArgGroup::new("timed").args(["command", "model"]).multiple(true))]
#[command(after_help = "\
    optotype listen --report listen.html -- python my_agent.py {url}\n\
    optotype listen --forward https://api.openai.com/v1 -- python my_agent.py {url}\n\
    optotype listen --model exam:/tmp/queue -- python my_agent.py {url}")]
pub struct Arguments {
    /// 0 takes any free one [default: 8787, or any free one for a command]
    #[arg(long)]
    port: Option<u16>,
    /// The address to listen on
    #[arg(long, default_value = "127.0.0.1", value_name = "IP")]
    bind: IpAddr,
    /// How points are given: pixels, 0-1000, 0-100 or 0-1 [default: as the request says, or the model's own]
    #[arg(long)]
    convention: Option<Convention>,
    /// xy or yx, for a pair whose axes are not named [default: as the request says, or the model's own]
    #[arg(long)]
    order: Option<Order>,
    /// Clicks to ask for in one conversation before saying that it is done; 0 checks delivery alone [default: 6, or 8 of a real model]
    #[arg(long, value_name = "N")]
    clicks: Option<usize>,
    /// The text of a click, with {x} and {y}, or {x1}, {y1}, {x2} and {y2}; also {label}
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reply_template: Option<Template>,
    /// Exit after this many requests [default: run until interrupted, or the command ends]
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..), value_name = "N")]
    requests: Option<u64>,
    /// End a command that makes no request for this long [default: 120; with --forward, once it has opened the page]. An examinee gets as long to answer [default: 900]
    #[arg(long, value_name = "SECONDS", requires = "timed")]
    timeout: Option<f64>,
    /// Give the command this variable as you have it, though it may be a key
    #[arg(
        long,
        value_name = "NAME",
        value_delimiter = ',',
        requires = "command",
        conflicts_with = "forward"
    )]
    pass_env: Vec<String>,
    /// The rule for what the model sees, or `none` for the image as sent [default: by the model's name]
    #[arg(long, value_name = "NAME")]
    provider_rule: Option<String>,
    /// A TOML file of provider rules, tried before the built-in ones
    #[arg(long, value_name = "FILE")]
    providers: Option<PathBuf>,
    /// Keep each image that is sent, in this folder
    #[arg(long, value_name = "DIR")]
    save_images: Option<PathBuf>,
    #[command(flatten)]
    report: ReportFlag,
    #[command(flatten)]
    real_run: RealRunFlags,
    #[command(flatten)]
    ci: CiFlags,
    /// Your agent; {url} is the page to open and {base_url} the API
    #[arg(last = true, help_heading = "Arguments")]
    command: Vec<String>,
}

#[derive(Args)]
#[command(next_help_heading = "A real run")]
struct RealRunFlags {
    /// Pass requests on to this API, and audit them
    #[arg(long, value_name = "URL", conflicts_with_all = ["reply_template", "convention", "order"])]
    forward: Option<String>,
    /// exam:DIR puts each request to an examinee: any agent that has a shell and an image viewer
    #[arg(long, value_name = "MODEL", conflicts_with_all = ["forward", "reply_template", "convention", "order"])]
    model: Option<ModelName>,
    /// Dollars per million input tokens
    #[arg(long, requires_all = ["price_out", "forward"], value_name = "USD")]
    price_in: Option<f64>,
    /// Dollars per million output tokens
    #[arg(long, requires = "price_in", value_name = "USD")]
    price_out: Option<f64>,
}

impl Arguments {
    fn options(&self) -> anyhow::Result<Options> {
        let agent = match &self.command[..] {
            [] => None,
            words => Some(CommandLine::new(words.to_vec())?),
        };
        // The value is not shown, since it may be a key.
        anyhow::ensure!(
            self.pass_env
                .iter()
                .all(|name| !name.is_empty() && !name.contains('=')),
            "--pass-env takes only a variable's name; set its value in the environment"
        );
        let usual_port = if agent.is_some() { 0 } else { USUAL_PORT };
        let forward = self
            .real_run
            .forward
            .as_deref()
            .map(str::parse)
            .transpose()?;
        let given = self.timeout.map(|seconds| timeout("--timeout", seconds));
        let given = given.transpose()?;
        let patience = given.or(forward.is_none().then_some(USUAL_PATIENCE));
        let exam = match &self.real_run.model {
            None => None,
            Some(ModelName::Examinee(place)) => {
                Some((place.dir()?.to_owned(), given.unwrap_or(EXAMINEES_PATIENCE)))
            }
            Some(_) => anyhow::bail!(
                "`listen` takes only --model exam:DIR; for a hosted model, name it in your agent \
                 and pass --forward"
            ),
        };
        let clicks = self
            .clicks
            .unwrap_or(match forward.is_some() || exam.is_some() {
                true => REAL_MODELS_CLICKS,
                false => USUAL_CLICKS,
            });
        let prices = self.real_run.price_in.zip(self.real_run.price_out);
        let prices = prices.map(|(input, output)| Prices { input, output });
        Limits::default().check(prices)?;
        let template = self.reply_template.clone();
        let rules = ProviderRules::load(self.providers.as_deref())?;
        let models = NamedModels::new(rules, self.provider_rule.as_deref())?;
        Ok(Options {
            address: SocketAddr::new(self.bind, self.port.unwrap_or(usual_port)),
            pointer: Pointer::new(
                models.clone(),
                self.convention,
                self.order,
                clicks,
                template,
            )?,
            models,
            allowed: self.ci.allow.standard().allowed,
            most_requests: self.requests,
            agent,
            passed_variables: self.pass_env.clone(),
            patience,
            forward,
            exam,
            prices,
            image_folder: self.save_images.clone(),
        })
    }
}

/// Prints as it goes. As a bare stand-in, it ends with no summary.
pub fn run(arguments: Arguments, json: bool) -> anyhow::Result<Output> {
    let options = arguments.options()?;
    let style = Style {
        json,
        is_brief: options.agent.is_some(),
        standard: arguments.ci.allow.standard(),
    };
    let command = options.agent.clone();
    let is_bare = options.agent.is_none() && options.forward.is_none() && options.exam.is_none();
    let listening = || listen(options, |update| style.show(update));
    if is_bare && !arguments.ci.are_given() && arguments.report.report.is_none() {
        let outcome = style.standard.settle(Value::Null, &listening()?.findings);
        return Ok(Output::new(&Value::Null, String::new(), outcome.status()));
    }
    arguments
        .report
        .around(GatedCommand::Listen, &arguments.ci, || {
            let mut summary = Summary {
                command,
                ..listening()?.summary
            };
            summary.save_unanswered();
            let stack = report::stack(&summary);
            Ok((json!(summary), summary.findings, stack))
        })
}

struct Style {
    json: bool,
    /// Stdout is kept for the verdict.
    is_brief: bool,
    standard: Standard,
}

impl Style {
    /// There is no point in listening once the results cannot be written.
    fn show(&self, update: &Update) -> ControlFlow<()> {
        match update {
            Update::Listening {
                address,
                upstream,
                has_examinee,
                has_agent,
            } => {
                let greeting =
                    report::greeting(*address, upstream.as_deref(), *has_examinee, *has_agent);
                print_text_to_stderr(&greeting);
            }
            Update::Withheld(variables) => print_to_stderr(&report::withheld(variables)),
            Update::NoChartFits { screen } => {
                print_to_stderr(&report::no_chart_fits(screen));
            }
            Update::Measured(event) => {
                let outcome = self.standard.settle(json!(event), event.findings());
                if self.json {
                    print_json(&outcome.json());
                } else if self.is_brief {
                    print_text_to_stderr(&report::brief(event));
                } else {
                    print_text(&report::text(event, &outcome));
                }
            }
        }
        match stdout_failure() {
            Some(_) => ControlFlow::Break(()),
            None => ControlFlow::Continue(()),
        }
    }
}
