//! The paragraph that a user pastes into the agent.

use std::path::Path;

use optotype_base::shell;

use crate::program::program;

/// A question holds only the newest turn, so a run that has begun needs the session that began it.
pub fn invitation(dir: &Path, has_begun: bool) -> String {
    let session = match has_begun {
        true => "the session that has been answering, since a new one would lack the earlier steps",
        false => "a new session of an agent that has a shell and an image viewer",
    };
    let program = program();
    let dir = shell::quoted(&dir.to_string_lossy());
    format!(
        "Paste this into {session}:\n\
         You are taking an eye exam. Run `{program} exam next {dir} --as 'MODEL'`, where MODEL is \
         your model's name (leave --as out if you do not know it). It waits for a question, and \
         prints its id, its text and the paths of any images. If your shell gives up waiting, run \
         it again. Open each image with your image viewer, and answer from what you see there. If \
         the viewer cannot open one, stop and say so: an answer without it spoils the result. Do \
         not crop, enlarge or measure an image, run no program on it, and read no other file: \
         outside help voids the result. Some text may be too small to read: give your best \
         guess, or ? for a line that you cannot make out at all. \
         Answer in the form that the question asks for, with `{program} exam answer {dir} ID TEXT` \
         (or `-` for TEXT, to give it on stdin). If a question offers you calls, write one as your \
         answer, and it is carried out for you. Go on until you are told that the run has ended."
    )
}
