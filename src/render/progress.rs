//! What a workflow says on stderr while it works.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use optotype_base::console;

use crate::secrets::redact_message;

use crate::device::spec::DeviceSpec;

/// Something that the user should know before the result comes.
pub fn note(text: &str) {
    console::note(&redact_message(text));
}

/// A bar on a terminal, and a line for each tenth in a log.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(what: &'static str, total: usize) -> Self {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left")
            .expect("the template is valid");
        let bar = ProgressBar::new(total as u64)
            .with_style(style)
            .with_message(what)
            .with_finish(ProgressFinish::AndClear);
        bar.tick();
        Self(bar)
    }

    pub fn advance(&self) {
        self.0.inc(1);
        let done = self.0.position();
        let total = self.0.length().unwrap_or(0);
        let tenth = total.div_ceil(10).max(1);
        if self.0.is_hidden() && (done == total || done.is_multiple_of(tenth)) {
            note(&format!("{} {done}/{total}", self.0.message()));
        }
    }
}

/// For work whose length is not known: one line on a terminal, and every tenth step in a log.
pub struct Latest(ProgressBar);

impl Latest {
    pub fn start() -> Self {
        Self(ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear))
    }

    pub fn show(&self, step: usize, text: String) {
        if self.0.is_hidden() && step.is_multiple_of(10) {
            note(&text);
        }
        self.0.set_message(text);
    }
}

/// Said before a device starts that may be the user's own desktop.
pub fn warn_of_the_mouse(device: &DeviceSpec) {
    if device.moves_the_mouse() {
        note("The mouse will move and click on this screen. Leave it alone; Ctrl-C stops.");
    }
}
