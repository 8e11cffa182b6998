//! `optotype listen`

use std::net::{IpAddr, SocketAddr};
use std::ops::ControlFlow;
use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::terminal::{
    print_json, print_text, print_text_to_stderr, print_to_stderr, stdout_failure,
};
use crate::listen::{Options, Pointer, Update, listen};
use crate::report;
use crate::report::Status;
use crate::schema::pointing::{Convention, Order};
use crate::schema::provider::ProviderRules;

#[derive(Args)]
pub struct Arguments {
    /// 0 takes any free one
    #[arg(long, default_value_t = 8787)]
    port: u16,
    /// The address to listen on
    #[arg(long, default_value = "127.0.0.1", value_name = "IP")]
    bind: IpAddr,
    /// How points are given: pixels, 0-1000, 0-100 or 0-1
    #[arg(long, default_value = "pixels")]
    convention: Convention,
    /// xy or yx, for a pair whose axes are not named
    #[arg(long, default_value = "xy")]
    order: Order,
    /// Clicks to ask for in one conversation before saying that it is done
    #[arg(long, default_value_t = 6, value_name = "N")]
    clicks: usize,
    /// Exit after this many requests [default: run until interrupted]
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..), value_name = "N")]
    requests: Option<u64>,
    /// A TOML file of provider rules, tried before the built-in ones
    #[arg(long, value_name = "FILE")]
    providers: Option<PathBuf>,
}

/// Prints as it goes, and returns only the exit status.
pub fn run(arguments: Arguments, json: bool) -> anyhow::Result<Status> {
    let options = Options {
        address: SocketAddr::new(arguments.bind, arguments.port),
        pointer: Pointer::new(arguments.convention, arguments.order, arguments.clicks)?,
        rules: ProviderRules::load(arguments.providers.as_deref())?,
        most_requests: arguments.requests,
    };
    let outcome = listen(options, |update| show(update, json))?;
    Ok(Status::of(&outcome.findings))
}

/// There is no point in listening once the results cannot be written.
fn show(update: &Update, json: bool) -> ControlFlow<()> {
    match update {
        Update::Listening(address) => print_text_to_stderr(&report::listen::greeting(*address)),
        Update::NoChartFits { screen } => print_to_stderr(&report::listen::no_chart_fits(screen)),
        Update::Measured(event) if json => print_json(&json!(event)),
        Update::Measured(event) => print_text(&report::listen::text(event)),
    }
    match stdout_failure() {
        Some(_) => ControlFlow::Break(()),
        None => ControlFlow::Continue(()),
    }
}
