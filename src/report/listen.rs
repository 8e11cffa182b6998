//! What `listen` prints as it starts, and for each request and click.

use std::net::SocketAddr;

use crate::listen::{Arrived, ClickEvent, Event, RequestEvent};
use crate::report::summary::Summary;
use crate::report::words::count;

pub fn greeting(address: SocketAddr) -> String {
    let origin = format!("http://{address}");
    format!(
        "Listening on {origin}, as a scripted pointer and not a model.\n\
         Base URL: {origin}/v1 for OpenAI clients, {origin} for Anthropic's.\n\
         Have the agent open {origin}/ and its clicks are measured too."
    )
}

pub fn no_chart_fits(screen: &str) -> String {
    let screen = screen.escape_debug();
    format!("No chart fits a page of {screen:.40}; use a larger window.")
}

pub fn text(event: &Event) -> String {
    let mut summary = Summary::default();
    match event {
        Event::Request(request) => add_request(&mut summary, request),
        Event::Click(click) => summary.text(click_line(click)),
    }
    summary.findings(event.findings());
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
    summary.text(format!("Answered: {:.200}", request.answer));
}

fn image_row(arrived: &Arrived) -> Vec<String> {
    let Some(info) = &arrived.image else {
        return vec!["not read".into()];
    };
    let chart = match &arrived.chart {
        Some(chart) => format!("{}, drawn at {}", chart.seed, chart.size),
        None => "none".into(),
    };
    let kilobytes = format!("{:.0}", info.bytes as f64 / 1000.0);
    vec![info.size.to_string(), info.encoding(), kilobytes, chart]
}

fn click_line(click: &ClickEvent) -> String {
    let intended = format!("({:.0}, {:.0})", click.intended.x, click.intended.y);
    let landed = format!("({:.0}, {:.0})", click.landed.x, click.landed.y);
    format!(
        "Click on marker {}: intended {intended}, landed {landed}, {:.1} pt away",
        click.marker, click.miss_pt
    )
}
