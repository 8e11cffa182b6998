//! The words that the agent loop says to a model. A template's comment names its placeholders.

use serde::Serialize;

use super::template::Template;

#[derive(Clone, Copy, Serialize)]
pub struct Wording {
    pub prompts: PromptWording,
    pub conversation: ConversationWording,
    pub observation: ObservationWording,
    pub tools: ToolWording,
    pub effects: EffectWording,
    pub refusals: RefusalWording,
    pub device: DeviceWording,
    pub dialog: DialogWording,
    pub steps: StepWording,
    pub notice: NoticeWording,
    pub selective_reset: SelectiveResetWording,
    pub budget: BudgetWording,
    pub rollback: RollbackWording,
    pub subgoal: SubgoalWording,
    pub verify_stop: VerifyStopWording,
}

#[derive(Clone, Copy, Serialize)]
pub struct PromptWording {
    pub system_with_tools: &'static str,
    /// `{calls}`, one a line.
    pub system_in_text: Template,
    /// `{instruction}`
    pub task: Template,
    /// `{url}`, `{instruction}`
    pub task_with_url: Template,
}

#[derive(Clone, Copy, Serialize)]
pub struct ConversationWording {
    /// Between the parts of one turn.
    pub separator: &'static str,
    /// Stands for a reply that held nothing.
    pub empty_reply: &'static str,
    /// Stands between two screens that are shown in a row.
    pub acknowledgement: &'static str,
    pub image_dropped: &'static str,
    /// The result of each call after a reply's first.
    pub one_at_a_time: &'static str,
}

#[derive(Clone, Copy, Serialize)]
pub struct ObservationWording {
    /// `{url}`, `{rows}`
    pub table: Template,
    /// `{id}`, `{role}`, `{name}` in quotes, `{state}`
    pub row: Template,
    /// `{id}`, `{role}`, `{state}`
    pub unnamed_row: Template,
    pub no_rows: &'static str,
    pub most_url_characters: usize,
}

#[derive(Clone, Copy, Serialize)]
pub struct ToolWording {
    pub descriptions: ToolDescriptions,
    /// `{tool}`, `{parameters}`, `{description}`
    pub usage: Template,
    /// Stands for a string among the parameters, since a small model would copy its name.
    pub any_string: &'static str,
    /// `{name}`: a parameter that is true or false. With none, its name stands alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flag: Option<Template>,
    /// Between the only values that a parameter may have.
    pub between_choices: &'static str,
    /// `{tool}`
    pub unknown: Template,
    /// `{cause}`, `{usage}`
    pub misuse: Template,
    pub malformed_arguments: &'static str,
    pub cut_off: &'static str,
    /// The API could not read the call that the model wrote.
    pub unreadable_call: &'static str,
}

#[derive(Clone, Copy, Serialize)]
pub struct ToolDescriptions {
    pub observe: &'static str,
    pub tap: &'static str,
    pub click: &'static str,
    pub type_text: &'static str,
    /// For an arm that is shown no ids.
    pub type_into_focused: &'static str,
    pub swipe: &'static str,
    pub open_url: &'static str,
    pub back: &'static str,
    pub done: &'static str,
    pub rollback: &'static str,
    pub advance: &'static str,
    pub answer_dialog: &'static str,
}

/// What came of an action.
#[derive(Clone, Copy, Serialize)]
pub struct EffectWording {
    pub changed: &'static str,
    pub unchanged: &'static str,
    pub looked: &'static str,
    /// `{id}`, `{role}`
    pub tapped: Template,
    /// `{id}`, `{role}`
    pub clicked_element: Template,
    pub clicked_no_element: &'static str,
    /// Where a server places the click, what lies under it is not known.
    pub clicked_on_server: &'static str,
    pub typed: &'static str,
    pub typed_and_submitted: &'static str,
    /// `{problem}`
    pub typed_but_not_submitted: Template,
    /// `{held}` in quotes
    pub field_differs: Template,
    /// `{held}` in quotes
    pub field_differs_so_not_submitted: Template,
    /// `{direction}`
    pub swiped: Template,
    pub opened: &'static str,
    /// `{cause}`
    pub not_loaded: Template,
    pub went_back: &'static str,
}

/// Why an action was not carried out.
#[derive(Clone, Copy, Serialize)]
pub struct RefusalWording {
    /// `{problem}`: one of those below, or a tool's, a device's or a policy's.
    pub not_done: Template,
    pub no_such_element: &'static str,
    /// `{id}`, `{role}`
    pub not_a_field: Template,
    pub no_screenshot: &'static str,
    pub outside_screenshot: &'static str,
    pub not_a_web_address: &'static str,
    pub address_not_given: &'static str,
}

/// A device's notices, and its reasons for not doing something.
#[derive(Clone, Copy, Serialize)]
pub struct DeviceWording {
    pub new_tab: &'static str,
    /// `{message}` in quotes
    pub dialog: Template,
    pub no_earlier_page: &'static str,
    pub no_focus: &'static str,
    pub only_ascii: &'static str,
    pub no_such_tool: &'static str,
    /// `{tool}`, `{message}`
    pub tool_failed: Template,
    /// `{message}`
    pub web_driver_failed: Template,
}

/// A dialog that is left for the model to answer.
#[derive(Clone, Copy, Serialize)]
pub struct DialogWording {
    /// `{message}` in quotes
    pub says: Template,
    /// `{message}` and `{suggestion}`, in quotes
    pub asks_for_text: Template,
    pub asks_to_leave: &'static str,
    pub accepted: &'static str,
    pub dismissed: &'static str,
    pub is_in_the_way: &'static str,
    pub none_is_open: &'static str,
}

/// Steps as a model is shown them.
#[derive(Clone, Copy, Serialize)]
pub struct StepWording {
    /// `{role}`, `{name}` in quotes
    pub target: Template,
    /// `{action}`, `{target}`
    pub action_on_target: Template,
    pub no_action: &'static str,
    /// `{lines}`
    pub list: Template,
    /// `{number}`, `{step}`, `{effect}`
    pub line: Template,
    pub no_lines: &'static str,
}

#[derive(Clone, Copy, Serialize)]
pub struct NoticeWording {
    pub no_effect: &'static str,
    /// `{times}`
    pub repeated: Template,
    /// `{times}`
    pub cycle: Template,
}

#[derive(Clone, Copy, Serialize)]
pub struct SelectiveResetWording {
    /// `{action}`
    pub removed: Template,
}

#[derive(Clone, Copy, Serialize)]
pub struct BudgetWording {
    pub no_effect: &'static str,
    /// `{tool}`, `{cap}`
    pub over_cap: Template,
}

#[derive(Clone, Copy, Serialize)]
pub struct RollbackWording {
    pub reviewer: &'static str,
    /// `{reason}` in quotes
    pub request: Template,
    /// `{steps}`, `{lesson}`
    pub reflection: Template,
    pub between_steps: &'static str,
    pub most_lesson_characters: usize,
    pub asked: &'static str,
    pub go_on: &'static str,
    pub spent: &'static str,
    pub not_as_it_was: &'static str,
}

#[derive(Clone, Copy, Serialize)]
pub struct SubgoalWording {
    pub planner: &'static str,
    /// `{record}`
    pub question: Template,
    /// `{record}`, `{subgoal}`
    pub note: Template,
    pub empty_record: &'static str,
    /// `{subgoal}`, `{result}`: one of the three below.
    pub entry: Template,
    /// `{evidence}`
    pub achieved: Template,
    /// `{count}`, `{step}`
    pub stalled: Template,
    /// `{step}`, `{effect}`
    pub failed: Template,
    pub recorded: &'static str,
    /// The subgoal, if the planner says nothing.
    pub fallback: &'static str,
    /// Of a subgoal, and of its evidence.
    pub most_characters: usize,
}

#[derive(Clone, Copy, Serialize)]
pub struct VerifyStopWording {
    pub verifier: &'static str,
    /// `{steps}`, `{answer}` in quotes
    pub question: Template,
    pub unfinished: &'static str,
    /// `{reason}`
    pub unfinished_because: Template,
    pub most_reason_characters: usize,
}
