//! Signs that what was measured is not the page that the user has in mind.

use optotype_base::finding::{Finding, Severity, finding};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Trouble {
    Covered {
        /// The first words of the dialog.
        words: String,
    },
    Spinner {
        element: String,
        /// It stands for the page's content.
        is_main: bool,
    },
    Styles {
        /// One of those that are missing.
        sheet: String,
        missing: usize,
        /// It is on the page's own host, or no sheet loaded.
        is_main: bool,
    },
    LoginForm,
}

finding! {
    /// A dialog covers one of the `--pages`, so the answer is about the dialog and a dimmed page.
    /// Nothing is clicked, so close it in a browser of your own, and give that browser's state with
    /// `--storage-state` or `--cdp`. To measure the dialog itself, `--allow page_covered`.
    PageCovered<'a>(page: &'a str, words: &'a str) = "page_covered", Fault at Capture;
    let quoted = if words.is_empty() { String::new() } else { format!(" (\"{words}\")") };
    message("A dialog{quoted} covers {page}, so the page was not measured as it is used.");
    fix("Close it in a browser, and give that browser with --cdp or its state with \
         --storage-state. If it goes by itself, give --wait-for.");

    /// One of the `--pages` still showed a spinner when it was measured. It is a fault if the spinner
    /// stands for the page's content. Give `--wait-for` a selector of that content.
    PageLoading<'a>(page: &'a str, element: &'a str) = "page_loading", Fault | Note at Capture;
    message("{page} still showed a spinner ({element}), so what comes after it was not measured.");
    fix("Give --wait-for a CSS selector of what comes, or check that the page's data loads.");

    /// A style sheet of one of the `--pages` did not load, so its text may have other sizes and fonts
    /// than its users see. It is a fault if the sheet is on the page's own host, or if none loaded.
    StylesMissing<'a>(page: &'a str, sheet: &'a str, missing: usize)
        = "styles_missing", Fault | Note at Capture;
    let more = if missing > 1 { format!(" and {} more", missing - 1) } else { String::new() };
    message("{page} was measured without the style sheet {sheet}{more}, which did not load.");
    fix("Serve the page with its static files, from a machine that can reach them.");

    /// One of the `--pages` shows a login form at its own address, and that form was measured. For
    /// what is behind it, give `--storage-state` or `--cdp`.
    LoginMeasured<'a>(page: &'a str) = "login_form", Note at Capture;
    message("{page} shows a login form, and that is what was measured.");
    fix("For the page behind it, sign in with --storage-state FILE or --cdp URL.");
}

impl Trouble {
    pub fn finding(&self, page: &str) -> Finding {
        let severity = |is_main: bool| match is_main {
            true => Severity::Fault,
            false => Severity::Note,
        };
        match self {
            Self::Covered { words } => PageCovered(page, words).raise(),
            Self::Spinner { element, is_main } => {
                PageLoading(page, element).raise_as(severity(*is_main))
            }
            Self::Styles {
                sheet,
                missing,
                is_main,
            } => StylesMissing(page, sheet, *missing).raise_as(severity(*is_main)),
            Self::LoginForm => LoginMeasured(page).raise(),
        }
    }
}
