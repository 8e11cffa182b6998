//! What an edition holds. It is plain data, so that a test can pin every part by its hash.

use optotype_chart::target::Layout;
use serde::Serialize;

use super::template::Template;
use super::wording::Wording;

/// Files by name.
pub type Named = &'static [(&'static str, &'static str)];

pub fn names(files: Named) -> Vec<&'static str> {
    files.iter().map(|(name, _)| *name).collect()
}

#[derive(Clone, Copy, Serialize)]
pub struct Contents {
    pub questions: Questions,
    pub exam: ExamWording,
    pub listen: ListenWording,
    pub wording: Wording,
    pub pages: Pages,
    pub boxes: BoxStyle,
    pub presets: Presets,
    pub defaults: Defaults,
    pub wire: Wire,
    /// Pinned by the pixels that it draws.
    #[serde(skip)]
    pub chart_layout: Layout,
    /// That of `check`'s charts, pinned likewise.
    #[serde(skip)]
    pub check_layout: Layout,
    /// Down first whatever the shape, and with the general codecs. Pinned by the files that it makes.
    #[serde(skip)]
    pub resizes_as_first_released: bool,
    /// A thumbnail is made from a JPEG that is decoded at a reduced scale, as Pillow's is.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub drafts_jpegs: bool,
    /// A run's charts begin at a place that is drawn from its seed, and not at the seed itself.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub scatters_seeds: bool,
    /// Characters that a chart's font draws alike count as one in a model's reading.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub pools_alike_glyphs: bool,
}

/// How hosted models are asked, where a server accepts more than one way.
#[derive(Clone, Copy, Serialize)]
pub struct Wire {
    /// The newer GPT models are asked over Responses first, and not only once refused.
    pub prefers_responses: bool,
    /// For the Gemini models that take it there.
    pub screen_in_function_response: bool,
    /// A temperature is refused for a model that takes none. A gateway may drop it unseen.
    pub checks_temperature: bool,
}

/// What `calibrate` asks. No question holds an answer, or the image's size.
#[derive(Clone, Copy, Serialize)]
pub struct Questions {
    pub read_numbers: &'static str,
    /// `{length}`
    pub read_strings: Template,
    /// For strings that stand among a user's own text. Without it, that text is painted out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read_on_page: Option<&'static str>,
    /// Follows any of those.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when_unsure: Option<&'static str>,
    /// `{labels}`
    pub point: Template,
    pub own_images: OwnImageQuestions,
    /// Without them, `calibrate` sends only one image in one turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub as_an_agent: Option<AgentLikeQuestions>,
}

/// For requests with a history, or with two images.
#[derive(Clone, Copy, Serialize)]
pub struct AgentLikeQuestions {
    /// `{number}`. It starts each request, so that a prompt cache hides no image's tokens.
    pub opening: Template,
    pub earlier_turn: &'static str,
    /// It holds no string of a chart, since a model may copy from its history.
    pub earlier_reply: &'static str,
    pub between_images: &'static str,
    /// `{question}`
    pub of_every_image: Template,
}

/// What `exam mcp` tells its examinee.
#[derive(Clone, Copy, Serialize)]
pub struct ExamWording {
    /// The server's own. They hold every rule, since a client may have its model obey no tool's result.
    pub instructions: &'static str,
    /// `{instructions}`
    pub prompt: Template,
    pub start_tool: &'static str,
    pub answer_tool: &'static str,
    /// `{number}`, `{task}`: one of the two below.
    pub question: Template,
    pub reading: &'static str,
    /// It does not say how large the image is, since the reply is to show that.
    pub pointing: &'static str,
    /// `{result}`
    pub ended: Template,
}

/// What `listen` shows a real model, and how it puts a request to an examinee.
#[derive(Clone, Copy, Serialize)]
pub struct ListenWording {
    pub page: &'static str,
    /// `{label}`. This and the next are drawn on the page's charts.
    pub cue: Template,
    pub last_cue: &'static str,
    pub opening: &'static str,
    /// `{number}`: that of one set of instructions and tools.
    pub setup: Template,
    /// `{number}`
    pub same_setup: Template,
    /// `{text}`
    pub instructions: Template,
    /// `{tools}`
    pub tools: Template,
    /// Examples for each tool that comes with no schema.
    pub built_in_tools: Named,
    pub must_call: &'static str,
    /// `{schema}`
    pub schema: Template,
    /// `{model}`
    pub messages: Template,
    /// `{speaker}`, `{text}`
    pub said: Template,
    /// `{start}`
    pub said_before: Template,
    /// `{number}`
    pub image: Template,
    pub image_missing: &'static str,
    pub not_a_call: &'static str,
}

/// What is asked about a user's pages and labelled screenshots.
#[derive(Clone, Copy, Serialize)]
pub struct OwnImageQuestions {
    /// `{instruction}`, `{units}`, `{pair}`
    pub click: Template,
    /// `{element}`
    pub click_element: Template,
    /// Follows every question of a set in which some targets are absent.
    pub may_be_absent: &'static str,
    pub in_pixels: &'static str,
    /// `{range}`
    pub in_shares: Template,
    /// `{element}`
    pub state: Template,
    /// `{element}`
    pub box_number: Template,
    /// `{role}`, `{name}`
    pub element: Template,
}

#[derive(Clone, Copy, Serialize)]
pub struct Pages {
    /// Shows charts in a browser of unknown size.
    pub chart: &'static str,
    /// The same for diagnostic charts, in an edition that has them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diagnostic_chart: Option<&'static str>,
    /// Shows charts and reports every action, in an edition that has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actions: Option<&'static str>,
    /// `{fonts}`, `{control}`, `{panel}`
    pub probe: Template,
    /// `{fonts}`, `{label}`, `{control}`, `{panel}`
    pub labelled_probe: Template,
    /// `{fonts}`, `{panel}`
    pub bare_probe: Template,
    pub app: AppPage,
    /// Puts noise's loading screens and dialogs over a page.
    pub cover_script: &'static str,
}

#[derive(Clone, Copy, Serialize)]
pub struct AppPage {
    /// `{fonts}`, `{style}`, `{lists}`, `{scripts}`
    pub frame: Template,
    pub style: &'static str,
    pub scripts: &'static [&'static str],
    /// Its lists and kinds of task, as TOML.
    pub tasks: &'static str,
}

/// How an arm with boxes marks each element on its screenshots.
#[derive(Clone, Copy, Serialize)]
pub struct BoxStyle {
    pub colour: [u8; 3],
    pub label_colour: [u8; 3],
    pub label_pt: f64,
}

/// TOML files.
#[derive(Clone, Copy, Serialize)]
pub struct Presets {
    pub servers: Named,
    pub task_suites: Named,
    pub paths: &'static str,
}

/// What applies where a command or a plan is silent.
#[derive(Clone, Copy, Serialize)]
pub struct Defaults {
    pub screen: &'static str,
    /// A path preset.
    pub path: &'static str,
    pub calibrate: CalibrateDefaults,
    pub agent: AgentDefaults,
    pub plan: PlanDefaults,
    /// Hosted models spend their cap on thinking too.
    pub hosted_max_tokens: u32,
    /// The embedded model only ever uses its cap up by looping.
    pub embedded_max_tokens: u32,
}

#[derive(Clone, Copy, Serialize)]
pub struct CalibrateDefaults {
    pub spec: &'static str,
    pub seed: u64,
    pub charts: usize,
    pub need_pt: f64,
    pub max_edges: &'static [u32],
    /// What a search chooses among, up to the screen's own long edge.
    pub searched_edges: &'static [u32],
    pub markers_per_call: usize,
    /// A run searches and confirms unasked, and weighs clicks and the model's own limits.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub searches: bool,
    /// For a user's pages, if it is not the usual screen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pages_screen: Option<&'static str>,
    /// For an examinee on those pages. Without it, the run is like any other sweep.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sitting: Option<SittingDefaults>,
}

#[derive(Clone, Copy, Serialize)]
pub struct SittingDefaults {
    /// For each of these sizes in pixels, the first edge is taken at which the need arrives so large.
    pub need_px: &'static [f64],
    pub questions: usize,
}

#[derive(Clone, Copy, Serialize)]
pub struct AgentDefaults {
    pub max_edge: u32,
    pub max_steps: usize,
    pub max_seconds: f64,
    pub keep_images: usize,
    pub tools: &'static [&'static str],
    /// The share of the screen that one swipe moves.
    pub swipe_share: f64,
    /// Shared by the kinds of noise that are given no rate.
    pub noise_rate: f64,
    /// Each policy's settings, in the order in which they are stored.
    pub policies: &'static [(&'static str, &'static [(&'static str, usize)])],
}

#[derive(Clone, Copy, Serialize)]
pub struct PlanDefaults {
    pub repeats: usize,
    pub seed: u64,
    pub alpha: f64,
    pub max_excluded: f64,
    pub otherwise: &'static str,
}
