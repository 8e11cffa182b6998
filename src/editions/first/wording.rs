//! What edition 1's agent loop says.

use crate::editions::template::Template;
use crate::editions::wording::{
    BudgetWording, ConversationWording, DeviceWording, DialogWording, EffectWording, NoticeWording,
    ObservationWording, PromptWording, RefusalWording, RollbackWording, SelectiveResetWording,
    StepWording, SubgoalWording, ToolDescriptions, ToolWording, VerifyStopWording, Wording,
};

pub const WORDING: Wording = Wording {
    prompts: PROMPTS,
    conversation: CONVERSATION,
    observation: OBSERVATION,
    tools: TOOLS,
    effects: EFFECTS,
    refusals: REFUSALS,
    device: DEVICE,
    dialog: DIALOG,
    steps: STEPS,
    notice: NOTICE,
    selective_reset: SELECTIVE_RESET,
    budget: BUDGET,
    rollback: ROLLBACK,
    subgoal: SUBGOAL,
    verify_stop: VERIFY_STOP,
};

const PROMPTS: PromptWording = PromptWording {
    system_with_tools: "You operate a web browser to do a task. Call one tool at a time, \
        and call done with your answer when you have finished.",
    system_in_text: Template(
        "You operate a web browser to do a task. Reply with exactly one of these calls:\n{calls}",
    ),
    task: Template("Task: {instruction}"),
    task_with_url: Template("Task: Open {url}. {instruction}"),
};

const CONVERSATION: ConversationWording = ConversationWording {
    separator: "\n\n",
    empty_reply: "...",
    acknowledgement: "...",
    image_dropped: "(An earlier screenshot was here.)",
    one_at_a_time: "Not done: only the first call of a reply is carried out.",
};

const OBSERVATION: ObservationWording = ObservationWording {
    table: Template("URL: {url}\nElements:{rows}"),
    row: Template("\n[{id}] {role} {name} {state}"),
    unnamed_row: Template("\n[{id}] {role} {state}"),
    no_rows: " none",
    most_url_characters: 300,
};

const TOOLS: ToolWording = ToolWording {
    descriptions: ToolDescriptions {
        observe: "Look at the screen again.",
        tap: "Tap the element with this id.",
        click: "Click at these pixel coordinates of the screenshot.",
        type_text: "Replace the text of the field with this id, or of the focused field; \
            submit presses Enter.",
        type_into_focused: "Replace the text of the focused field; submit presses Enter.",
        swipe: "Scroll to what lies up, down, left or right.",
        open_url: "Open a web address.",
        back: "Go back one page.",
        done: "Finish the task with your answer.",
        rollback: "Ask a reviewer to undo your recent steps, and say why.",
        advance: "Say that the subgoal is achieved, and what on the screen shows it.",
        answer_dialog: "Press OK in the open dialog if accept is true, or else Cancel; \
            text is for a dialog that asks for some.",
    },
    usage: Template("{tool}({parameters}): {description}"),
    any_string: "\"...\"",
    flag: None,
    between_choices: " or ",
    unknown: Template("there is no tool `{tool}`"),
    misuse: Template("{cause}; the form is {usage}"),
    malformed_arguments: "its arguments are malformed",
    cut_off: "the reply was cut off before any action",
    unreadable_call: "the call was malformed, and could not be read",
};

const EFFECTS: EffectWording = EffectWording {
    changed: "The screen changed.",
    unchanged: "The screen did not change.",
    looked: "Looked again.",
    tapped: Template("Tapped at [{id}] {role}."),
    clicked_element: Template("Clicked within [{id}] {role}."),
    clicked_no_element: "Clicked where no element is listed.",
    clicked_on_server: "Clicked there.",
    typed: "Typed it.",
    typed_and_submitted: "Typed it and pressed Enter.",
    typed_but_not_submitted: Template("Typed it, but Enter was not pressed: {problem}."),
    field_differs: Template("The field holds {held}, not what was typed."),
    field_differs_so_not_submitted: Template(
        "The field holds {held}, not what was typed, so Enter was not pressed.",
    ),
    swiped: Template("Swiped {direction}."),
    opened: "Opened it.",
    not_loaded: Template("The page did not load: {cause}."),
    went_back: "Went back.",
};

const REFUSALS: RefusalWording = RefusalWording {
    not_done: Template("Not done: {problem}."),
    no_such_element: "no element has that id",
    not_a_field: Template("[{id}] is a {role}, not a text field"),
    no_screenshot: "there is no screenshot to click on",
    outside_screenshot: "that point is outside the screenshot",
    not_a_web_address: "only a full http or https address can be opened",
    address_not_given: "only an address given in the task may be opened; use the page's own links",
};

const DEVICE: DeviceWording = DeviceWording {
    new_tab: "The page asked for a new tab; it was opened in this one.",
    dialog: Template("A dialog said {message} and was accepted."),
    no_earlier_page: "there is no earlier page",
    no_focus: "no text field has the focus",
    only_ascii: "adb can type only printable ASCII",
    no_such_tool: "this server has no tool for that",
    tool_failed: Template("`{tool}` said: {message}"),
    web_driver_failed: Template("WebDriverAgent said {message}"),
};

const DIALOG: DialogWording = DialogWording {
    says: Template("A dialog is open, and waits for your answer. It says {message}."),
    asks_for_text: Template(
        "A dialog is open, and asks for text. It says {message}, and its field holds {suggestion}.",
    ),
    asks_to_leave: "The page has not been left yet. A dialog asks whether to leave it, \
        since changes may not be saved.",
    accepted: "Accepted the dialog.",
    dismissed: "Cancelled the dialog.",
    is_in_the_way: "a dialog is open, and must be answered first",
    none_is_open: "no dialog is open",
};

const STEPS: StepWording = StepWording {
    target: Template("{role} {name}"),
    action_on_target: Template("{action} on {target}"),
    no_action: "no valid action",
    list: Template("Steps so far:{lines}"),
    line: Template("\n{number}. {step}: {effect}"),
    no_lines: " none",
};

const NOTICE: NoticeWording = NoticeWording {
    no_effect: "Your last call did not change the screen. Try something else.",
    repeated: Template(
        "You have made the same call {times} times in a row, and the screen has not changed.",
    ),
    cycle: Template("Your last {times} calls went back and forth between the same two screens."),
};

const SELECTIVE_RESET: SelectiveResetWording = SelectiveResetWording {
    removed: Template(
        "Repeating {action} got nowhere, so the repeats were removed from this conversation.",
    ),
};

const BUDGET: BudgetWording = BudgetWording {
    no_effect: "this call has already had no effect on this screen, so it is refused; \
        choose another",
    over_cap: Template(
        "{tool} has been used {cap} times, which is its limit; use another tool, or finish",
    ),
};

const ROLLBACK: RollbackWording = RollbackWording {
    reviewer: "You review an agent that operates a web browser. \
        If it is on course, reply: continue\n\
        If a step was a mistake that is best undone, \
        reply: rollback(N, \"what went wrong and what to do instead\")\n\
        That undoes step N and all later ones. Choose the latest N that removes the cause.",
    request: Template("The agent asks for a rollback: {reason}"),
    reflection: Template(
        "An earlier attempt was undone. It was: {steps}. The reviewer said: {lesson}",
    ),
    between_steps: "; ",
    most_lesson_characters: 500,
    asked: "A review was asked for.",
    go_on: "The reviewer says to continue.",
    spent: "no rollback is left",
    not_as_it_was: "The screen could not be put back exactly as it was.",
};

const SUBGOAL: SubgoalWording = SubgoalWording {
    planner: "You plan for an agent that operates a web browser. From the record and the screen, \
        give the one thing that it should achieve next. Reply: subgoal(\"...\")",
    question: Template("Record:{record}"),
    note: Template(
        "Record:{record}\nSubgoal now: {subgoal}\n\
         Call advance when the screen shows that it is achieved.",
    ),
    empty_record: " empty",
    entry: Template("\n- {subgoal}: {result}"),
    achieved: Template("achieved; evidence: {evidence}"),
    stalled: Template("stalled; {count} steps changed nothing, the last being {step}"),
    failed: Template("{step} failed. {effect}"),
    recorded: "Recorded.",
    fallback: "finish the task",
    most_characters: 300,
};

const VERIFY_STOP: VerifyStopWording = VerifyStopWording {
    verifier: "An agent that operates a web browser says that it has finished. \
        You see its first screen, its steps and its last screen. \
        If the task is clearly complete, reply: pass\n\
        Otherwise reply: fail(\"what is missing\")",
    question: Template("{steps}\n\nIts answer: {answer}"),
    unfinished: "a check found that the task is not complete",
    unfinished_because: Template("a check found that the task is not complete: {reason}"),
    most_reason_characters: 300,
};
