//! A fault or a doubt about a measurement, with its remedy.

pub use inventory::submit;
use serde::Serialize;

use crate::keywords;

keywords! {
    /// The hop of the path that a finding is about.
    #[non_exhaustive]
    pub enum Stage {
        /// Taking the screenshot.
        Capture = "capture",
        /// Resizing, cropping or padding it.
        Resize = "resize",
        /// Compressing it.
        Encode = "encode",
        /// Carrying it to the API: a tool's reply, or the request.
        Request = "request",
        /// The API and its own preprocessing.
        Provider = "provider",
        /// The model and its reply.
        Model = "model",
        /// Turning a point into a click.
        Click = "click",
        /// The estimate itself.
        Analysis = "analysis",
    }
}

keywords! {
    /// How a finding bears on the exit status.
    #[non_exhaustive]
    pub enum Severity {
        /// Worth knowing; exit status 0.
        Note = "note",
        /// Something is wrong with the path; exit status 1.
        Fault = "fault",
        /// The measurement is incomplete; exit status 3.
        Inconclusive = "inconclusive",
    }
}

/// Something the user should know, and what to do about it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// A stable name for this kind of finding.
    pub code: &'static str,
    /// Where it arose.
    pub stage: Stage,
    /// How much it matters.
    pub severity: Severity,
    /// What was measured.
    pub message: String,
    /// What to do.
    pub fix: String,
}

/// Declares kinds of finding, each as a type that holds what was measured.
///
/// The doc comment is the code's entry in the manual. A second wording of a code has none.
/// Of several severities or stages, `raise` takes the first.
/// `message` and `fix` take the arguments of `format!`, with the values, and any `let`, in scope.
#[macro_export]
macro_rules! finding {
    ($(
        $(#[doc = $entry:literal])*
        $vis:vis $name:ident $(<$life:lifetime>)? $(($($value:ident: $type:ty),+ $(,)?))?
            = $code:literal, $($severity:ident)|+ at $($stage:ident)|+;
        $(let $binding:pat = $derived:expr;)*
        message($($message:tt)+);
        fix($($fix:tt)+);
    )+) => {$(
        $vis struct $name $(<$life>)? $(($(pub $type),+))?;

        const _: () = {
            use $crate::finding::{Declaration, Finding, Severity, Stage};

            const DECLARATION: Declaration = Declaration {
                code: $code,
                severities: &[$(Severity::$severity),+],
                stages: &[$(Stage::$stage),+],
                entry: concat!($($entry, "\n"),*),
            };
            $crate::finding::submit!(DECLARATION);

            impl $(<$life>)? $name $(<$life>)? {
                pub const CODE: &'static str = $code;

                pub fn raise(self) -> Finding {
                    let Self $(($($value),+))? = self;
                    $(let $binding = $derived;)*
                    DECLARATION.worded(format!($($message)+), format!($($fix)+))
                }

                pub fn raise_as(self, severity: Severity) -> Finding {
                    let mut finding = self.raise();
                    finding.severity = severity;
                    finding
                }

                pub fn raise_at(self, stage: Stage) -> Finding {
                    let mut finding = self.raise();
                    finding.stage = stage;
                    finding
                }
            }
        };
    )+};
}
pub use crate::finding;

/// What [`finding!`] records of a type.
pub struct Declaration {
    pub code: &'static str,
    pub severities: &'static [Severity],
    pub stages: &'static [Stage],
    pub entry: &'static str,
}

inventory::collect!(Declaration);

impl Declaration {
    /// Those of every crate in the program, in no order.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        inventory::iter::<Self>.into_iter()
    }

    pub fn worded(&self, message: String, fix: String) -> Finding {
        Finding {
            code: self.code,
            stage: self.stages[0],
            severity: self.severities[0],
            message,
            fix,
        }
    }
}
