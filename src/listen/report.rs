//! What `listen` prints as it starts, for each request and action, and as it ends.

use std::net::SocketAddr;

use super::named_model::{StoodFor, UnitsFrom};
use super::progress::Progress;
use super::trends::FEWEST_IMAGES;
use super::{Arrived, ClickEvent, Event, RequestEvent, Spending};
use crate::findings::outcome::Outcome;
use crate::listen;
use crate::render::outcome;
use crate::render::subject::Subject;
use crate::render::summary::Summary;
use crate::render::words::{count, dollars, kilobytes, or_unknown};
use crate::stack::pointing::{Convention, Order};
use crate::stack::report::{Landing, Stack, is_on_target};

pub fn greeting(
    address: SocketAddr,
    upstream: Option<&str>,
    has_examinee: bool,
    has_agent: bool,
) -> String {
    let origin = format!("http://{address}");
    let mut lines = vec![match upstream {
        Some(host) => format!("Listening on {origin}, and forwarding to {host}."),
        None if has_examinee => format!("Listening on {origin}, for an examinee to answer."),
        None => format!("Listening on {origin}, as a scripted pointer and not a model."),
    }];
    if !has_agent {
        lines.push(format!(
            "Base URL: {origin}/v1 for OpenAI clients, {origin} for the others."
        ));
    }
    if upstream.is_some() || has_examinee {
        lines.push(format!(
            "For its clicks to be judged, the agent must open {origin}/ with the task \
             \"Do what the page says, until it says to stop\"."
        ));
    } else if !has_agent {
        lines.push(format!(
            "Have the agent open {origin}/ and its clicks are measured too."
        ));
    }
    lines.join("\n")
}

pub fn withheld(variables: &[String]) -> String {
    format!(
        "Kept from the agent, as they may be keys: {}. --pass-env NAME passes one on.",
        variables.join(", ")
    )
}

pub fn no_chart_fits(screen: &str) -> String {
    let screen = screen.escape_debug();
    format!("No chart fits a page of {screen:.40}; use a larger window.")
}

pub fn text(event: &Event, settled: &Outcome) -> String {
    let mut summary = Summary::default();
    match event {
        Event::Request(request) => add_request(&mut summary, request),
        Event::Click(click) => summary.text(click_line(click)),
        Event::Action(action) => summary.text(format!("Then a {}", action.done)),
        Event::Route(_) => {}
    }
    summary.extend(&outcome::summary(settled));
    summary.terminal().replace("\n\n", "\n") + "\n"
}

fn add_request(summary: &mut Summary, request: &RequestEvent) {
    let title = format!(
        "Request {} ({}, {}): {}",
        request.number,
        request.api,
        request.model.as_deref().unwrap_or("no model"),
        count(request.images.len(), "image")
    );
    if request.images.is_empty() {
        summary.text(title);
    } else {
        let rows = request.images.iter().map(image_row);
        summary.table(title, &["size", "as", "kB", "chart"], rows);
    }
    summary.text(answer_line(request));
}

fn answer_line(request: &RequestEvent) -> String {
    let Some(forwarded) = &request.forwarded else {
        let words = Vec::from_iter(request.answer.split_whitespace());
        return format!("Answered: {:.200}", words.join(" "));
    };
    let usage = forwarded.usage;
    let tokens = |count: Option<u64>| or_unknown(count.map(|count| count as f64), 0);
    format!(
        "The API answered {} in {:.1} s. Tokens in: {}, out: {}. Cost: {}.",
        request.answer,
        forwarded.seconds,
        tokens(usage.input_tokens),
        tokens(usage.output_tokens),
        dollars(usage.usd)
    )
}

/// One line, for an agent whose findings come together at the end.
pub fn brief(event: &Event) -> String {
    let mut summary = Summary::default();
    summary.text(match event {
        Event::Request(request) => {
            let latest = request.images.last().and_then(|image| image.image.as_ref());
            let latest =
                latest.map(|info| format!(", the latest {} {}", info.size, info.encoding()));
            let images = count(request.images.len(), "image") + &latest.unwrap_or_default();
            format!(
                "Request {}: {images}. {}",
                request.number,
                answer_line(request)
            )
        }
        Event::Click(click) => click_line(click),
        Event::Action(action) => format!("Then a {}", action.done),
        Event::Route(route) => format!("Not read: {:.10} {:.200}", route.method, route.path),
    });
    summary.terminal()
}

pub fn stack(verdict: &listen::Summary) -> Stack {
    let delivered = verdict
        .delivered
        .map_or("nothing".into(), |size| size.to_string());
    let clicks = match verdict.round_trip {
        Some(gains) if is_on_target(gains) || verdict.agreeing_clicks.is_some() => {
            ", and its clicks land on their targets"
        }
        Some(_) => ", and its clicks were measured",
        None if !verdict.element_clicks.is_empty() => ", and its clicks by element were measured",
        None => "; its clicks were not measured",
    };
    let landings = verdict.clicks.iter().zip(&verdict.clicked_on);
    let landings = landings.map(|(click, chart)| Landing {
        own_chart: chart.clone().map(|chart| (chart, click_line(click))),
        intended: click.intended,
        landed: click.landed,
        is_predicted: false,
    });
    Stack {
        subject: subject(verdict),
        if_sound: format!("The agent sends {delivered}{clicks}."),
        figures: figures(verdict),
        has_image: verdict.delivered.is_some(),
        has_clicks: !verdict.clicks.is_empty(),
        backdrop: verdict.backdrop.clone(),
        landings: landings.collect(),
    }
}

fn subject(verdict: &listen::Summary) -> Subject {
    let agent = match &verdict.command {
        Some(command) => command.to_string(),
        None => "one that was started separately".into(),
    };
    Subject {
        command: "listen",
        given: vec![("Agent", agent)],
        on: match verdict.page {
            Some(page) => format!("our page, at {page} in the agent's own browser"),
            None => "the agent's requests alone, since our page was not opened".into(),
        },
        model: who_answered(verdict),
    }
}

fn who_answered(verdict: &listen::Summary) -> String {
    let names = Vec::from_iter(verdict.models.iter().map(|name| format!("{name:.100}")));
    let named = if names.is_empty() {
        "a model that no request named".into()
    } else {
        names.join(", ")
    };
    match (&verdict.answered_by, &verdict.forwarded) {
        (Some(examinee), _) => format!("{examinee}, in place of {named}"),
        (None, Some(_)) => format!("{named}, through --forward"),
        (None, None) => format!("none was called; a script stood in for {named}"),
    }
}

fn figures(verdict: &listen::Summary) -> Summary {
    let mut summary = Summary::default();
    let requests = count(verdict.requests as usize, "request");
    summary.text(match verdict.page {
        Some(page) => format!("The agent made {requests}, with a page of {page}."),
        None => format!("The agent made {requests}."),
    });
    let rows = verdict.screenshots.iter().map(|delivery| {
        vec![
            delivery.image.size.to_string(),
            delivery.image.encoding(),
            kilobytes(delivery.image.bytes as f64),
            delivery.requests.to_string(),
        ]
    });
    summary.table("", &["delivered", "as", "kB, first", "requests"], rows);
    if let Some(model) = &verdict.stood_for {
        let pointed = (!verdict.clicks.is_empty()).then(|| how_it_pointed(model));
        summary.lines([what_it_saw(model)].into_iter().chain(pointed));
    }
    if let Some(images) = verdict
        .short_history
        .filter(|_| verdict.stood_for.is_some())
    {
        summary.text(format!(
            "Its history reached {images} images, too few to tell whether it is pruned; \
             that takes {FEWEST_IMAGES}, and more --clicks gives them."
        ));
    }
    if let Some(spending) = &verdict.forwarded {
        add_spending(&mut summary, spending);
    }
    if let Some(examinee) = &verdict.answered_by {
        summary.text(format!(
            "The answers were those of {examinee}, so they hold for the image as its viewer shows it."
        ));
    }
    summary.text(round_trip(verdict));
    add_progress(&mut summary, &verdict.progress);
    summary
}

fn add_progress(summary: &mut Summary, progress: &Progress) {
    let rows = progress.actions.iter();
    let rows = rows.map(|done| {
        vec![
            done.action.into(),
            done.asked.clone(),
            done.happened.clone(),
        ]
    });
    summary.table("", &["action", "asked", "what happened"], rows);
    for (why, kinds) in [
        (
            "Not tried, since the run ended first or clicks went astray",
            &progress.not_reached,
        ),
        (
            "Not tried, since no sure way to ask for it was found",
            &progress.not_offered,
        ),
    ] {
        if !kinds.is_empty() {
            summary.text(format!("{why}: {}.", kinds.join(", ")));
        }
    }
}

fn what_it_saw(model: &StoodFor) -> String {
    let StoodFor { sent, sees, .. } = model;
    let name = model.model.as_deref().unwrap_or("a model with no name");
    let lead = format!("The stand-in stood for {name:.100}");
    let Some(rule) = &model.rule else {
        return if model.is_rule_chosen {
            format!("{lead}, and saw {sent} as it was sent, by --provider-rule.")
        } else {
            format!(
                "{lead}, which has no known rule. It assumed that the model sees {sent} as it \
                 was sent; --provider-rule NAME says otherwise."
            )
        };
    };
    let whose = match (model.is_rule_chosen, model.is_rule_own) {
        (_, true) => "your rule",
        (true, _) => "your choice, the provider's published rule",
        _ => "the provider's published rule",
    };
    let by = format!("{whose} `{}` ({})", rule.name, rule.date);
    match sees {
        None => format!("{lead}. No size is given by {by}, so it saw {sent} as it was sent."),
        Some(sees) if sees == sent => format!("{lead}, which sees {sent} unchanged by {by}."),
        Some(sees) => format!("{lead}, which sees {sent} as {sees} by {by}."),
    }
}

fn how_it_pointed(model: &StoodFor) -> String {
    let units = match model.convention {
        Convention::Pixels => "the pixels that it saw",
        other => other.word(),
    };
    let order = match model.order {
        Order::Xy => "",
        Order::Yx => ", y first",
    };
    let why = match model.units_from {
        UnitsFrom::Flag => "as --convention says",
        UnitsFrom::Request => "as the request asks",
        UnitsFrom::Model => "as that model does",
        UnitsFrom::Assumed => "since nothing named other units",
    };
    format!("It answered in {units}{order}, {why}.")
}

fn round_trip(verdict: &listen::Summary) -> String {
    let clicks = count(verdict.clicks.len(), "click");
    let clicks = match verdict.agreeing_clicks {
        Some(agreeing) => format!("{agreeing} of the model's {clicks}"),
        None => clicks,
    };
    match verdict.round_trip {
        Some([x, y]) => {
            let is_one = [x, y].iter().all(|gain| (gain - 1.0).abs() < 0.005);
            let places = if is_one { 2 } else { 3 };
            format!(
                "Round trip: {x:.places$} across and {y:.places$} down (landed / intended, over {clicks})."
            )
        }
        None if !verdict.element_clicks.is_empty() => {
            let all = &verdict.element_clicks;
            let right = all.iter().filter(|it| it.is_right()).count();
            format!(
                "Clicks by element that hit their own: {right} of {}.",
                all.len()
            )
        }
        None if verdict.screenshots.is_empty() => "The round trip was not measured.".into(),
        None => "The round trip was not measured, so only delivery was checked.".into(),
    }
}

fn add_spending(summary: &mut Summary, spending: &Spending) {
    let row = |name: &str, steps: f64| {
        let tokens = |count: Option<u64>| or_unknown(count.map(|count| count as f64 / steps), 0);
        vec![
            name.to_owned(),
            tokens(spending.input_tokens),
            tokens(spending.output_tokens),
            dollars(spending.usd.map(|usd| usd / steps)),
        ]
    };
    if spending.answered > 0 {
        let rows = [row("in all", 1.0), row("a step", spending.answered as f64)];
        summary.table("", &["", "tokens in", "tokens out", "cost"], rows);
    }
    if spending.answered > 0 && spending.usd.is_none() {
        summary.text("--price-in and --price-out give the cost in dollars.");
    }
}

fn image_row(arrived: &Arrived) -> Vec<String> {
    let Some(info) = &arrived.image else {
        return vec!["not read".into()];
    };
    let chart = match &arrived.chart {
        Some(chart) => format!("{}, drawn at {}", chart.seed, chart.size),
        None => "none".into(),
    };
    let weight = kilobytes(info.bytes as f64);
    vec![info.size.to_string(), info.encoding(), weight, chart]
}

fn click_line(click: &ClickEvent) -> String {
    let intended = format!("({:.0}, {:.0})", click.intended.x, click.intended.y);
    let landed = format!("({:.0}, {:.0})", click.landed.x, click.landed.y);
    let marker = click
        .marker
        .as_ref()
        .map(|label| format!(" on marker {label}"));
    format!(
        "Click{}: intended {intended}, landed {landed}, {:.1} pt away",
        marker.unwrap_or_default(),
        click.miss_pt
    )
}
