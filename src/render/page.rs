//! The frame that every report shares. It runs no script and fetches nothing.

use maud::{DOCTYPE, Markup, PreEscaped, html};

pub fn html(title: &str, headline: &str, created: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width,initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'";
                title { "optotype " (title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                p.quiet { "optotype " (title) ", started " (created) }
                h1 { (headline) }
                (body)
            }
        }
    };
    page.into_string()
}

/// A part of the page that is closed until it is asked for.
pub fn folded(heading: &str, contents: Markup) -> Markup {
    html! { details { summary { (heading) } (contents) } }
}
