//! A page's own dialogs, which stop it until they are answered.

#[derive(Clone, Debug, PartialEq)]
pub struct Dialog {
    pub kind: DialogKind,
    pub message: String,
    /// What a prompt's field holds at first.
    pub suggestion: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DialogKind {
    Alert,
    Confirm,
    Prompt,
    /// Asks whether to leave the page.
    Leave,
}

/// What is done with a dialog as it opens.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum DialogRule {
    /// No model is there to ask. Pages are still left, since it is we who are leaving them.
    #[default]
    Decline,
    /// The task's own script has set it off.
    Accept,
    LeaveOpen,
}

impl DialogKind {
    /// From a browser's name for it.
    pub fn named(name: &str) -> Self {
        match name {
            "alert" => Self::Alert,
            "prompt" => Self::Prompt,
            "beforeunload" => Self::Leave,
            _ => Self::Confirm,
        }
    }
}

impl DialogRule {
    /// Whether to accept such a dialog; `None` leaves that to the model.
    pub fn answer_to(self, kind: DialogKind) -> Option<bool> {
        match (self, kind) {
            // An alert offers no choice.
            (_, DialogKind::Alert) | (Self::Accept, _) => Some(true),
            (Self::Decline, kind) => Some(kind == DialogKind::Leave),
            (Self::LeaveOpen, _) => None,
        }
    }
}
