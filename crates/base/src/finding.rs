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

keywords! {
    /// Each kind of finding. Its word is a stable name in JSON and in the manual.
    pub enum Code {
        NoChart = "no_chart",
        UnknownSpec = "unknown_spec",
        MarkersLost = "markers_lost",
        Distorted = "distorted",
        CustomJpegTables = "custom_jpeg_tables",
        Rotated = "rotated",
        Mirrored = "mirrored",
        Stretched = "stretched",
        Bars = "bars",
        Cropped = "cropped",
        ImageLost = "image_lost",
        StaleFrame = "stale_frame",
        PictureWithheld = "picture_withheld",
        PicturedOnce = "pictured_once",
        AnswerLeak = "answer_leak",
        WrongMediaType = "wrong_media_type",
        SizeOverLimit = "size_over_limit",
        SizeDependsOnContent = "size_depends_on_content",
        ScreenNotApplied = "screen_not_applied",
        WrongClaim = "wrong_claim",
        BadRequest = "bad_request",
        ImageUnreadable = "image_unreadable",
        ImageNotFetched = "image_not_fetched",
        ImageInToolMessage = "image_in_tool_message",
        HistoryGrows = "history_grows",
        UnknownRoute = "unknown_route",
        ForwardFailed = "forward_failed",
        AgentFailed = "agent_failed",
        ClicksNotMeasured = "clicks_not_measured",
        ProviderLimit = "provider_limit",
        ProviderResizes = "provider_resizes",
        ClickScale = "click_scale",
        PixelsAsPoints = "pixels_as_points",
        ClickOffset = "click_offset",
        ClicksScatter = "clicks_scatter",
        ClicksLost = "clicks_lost",
        ClickMissed = "click_missed",
        NoModelMeasured = "no_model_measured",
        Incomplete = "incomplete",
        NeedNotTested = "need_not_tested",
        NeedSizeMissed = "need_size_missed",
        NeedNotMet = "need_not_met",
        MixedModels = "mixed_models",
        PathMovesMarkers = "path_moves_markers",
        ImageNotReceived = "image_not_received",
        UnusableReplies = "unusable_replies",
        PageSkipped = "page_skipped",
        NothingToAsk = "nothing_to_ask",
        OtherConvention = "other_convention",
        TooFewCharts = "too_few_charts",
        CannotPoint = "cannot_point",
        CoordinateGain = "coordinate_gain",
        CoordinateOffset = "coordinate_offset",
        AmbiguousConvention = "ambiguous_convention",
        NormalisedReplies = "normalised_replies",
        AxisOrder = "axis_order",
        UnitsChange = "units_change",
        Regression = "regression",
        BaselineDiffers = "baseline_differs",
        Transparent = "transparent",
        BlankFrame = "blank_frame",
        PartlyBlank = "partly_blank",
        Sheared = "sheared",
        ChannelsSwapped = "channels_swapped",
        ToneChanged = "tone_changed",
        ScrollIgnored = "scroll_ignored",
        SameReply = "same_reply",
        RepliesLoop = "replies_loop",
        ThinkingDropped = "thinking_dropped",
        Underpowered = "underpowered",
        SplitPairs = "split_pairs",
        AttemptsUnreadable = "attempts_unreadable",
        TooManyExclusions = "too_many_exclusions",
        TriedAgain = "tried_again",
        TreatmentFailed = "treatment_failed",
        TreatmentUnverified = "treatment_unverified",
        GateFailed = "gate_failed",
        IntervalCannotDecide = "interval_cannot_decide",
        DesignChanged = "design_changed",
        NotRegistered = "not_registered",
        NoEvidence = "no_evidence",
        NotCommitted = "not_committed",
        FilesChanged = "files_changed",
        NotFirstAttempt = "not_first_attempt",
        AttemptUnlisted = "attempt_unlisted",
        RowsMissing = "rows_missing",
        RowsRepeated = "rows_repeated",
        RowsDisagree = "rows_disagree",
    }
}

/// Something the user should know, and what to do about it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    #[doc(hidden)]
    #[serde(skip)]
    pub kind: Code,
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

impl Finding {
    #[doc(hidden)]
    pub fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    #[doc(hidden)]
    pub fn note(
        kind: Code,
        stage: Stage,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        Self {
            kind,
            code: kind.word(),
            stage,
            severity: Severity::Note,
            message: message.into(),
            fix: fix.into(),
        }
    }

    #[doc(hidden)]
    pub fn fault(
        kind: Code,
        stage: Stage,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        Self::note(kind, stage, message, fix).with_severity(Severity::Fault)
    }

    #[doc(hidden)]
    pub fn inconclusive(
        kind: Code,
        stage: Stage,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        Self::note(kind, stage, message, fix).with_severity(Severity::Inconclusive)
    }
}

/// Declares kinds of finding, each as a type that holds what was measured.
///
/// The doc comment is the code's entry in the manual. A second wording of a code has none.
/// Of several severities or stages, `raise` takes the first.
/// `message` and `fix` take the arguments of `format!`, with the values in scope.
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
                name: stringify!($name),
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
    pub name: &'static str,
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
            kind: self.code.parse().unwrap_or(Code::Incomplete),
            code: self.code,
            stage: self.stages[0],
            severity: self.severities[0],
            message,
            fix,
        }
    }
}
