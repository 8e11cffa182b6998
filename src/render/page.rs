//! The frame that every report shares. It runs no script and fetches nothing.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::line_breaks::with_words_kept_whole;
use super::subject::Subject;

pub fn html(subject: &Subject, headline: &str, started: &str, body: Markup) -> String {
    let body = html! { h1 { (headline) } (subject.html(started)) (body) };
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width,initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'";
                title { "optotype " (subject.command) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body { (PreEscaped(with_words_kept_whole(&body.into_string()))) }
        }
    };
    page.into_string()
}

/// A part of the page that is closed until it is asked for. An empty one is left out.
pub fn folded(heading: &str, contents: Markup) -> Markup {
    html! {
        @if !contents.0.is_empty() { details { summary { (heading) } (contents) } }
    }
}
