//! Turns an Android phone, and puts its owner's settings back.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::process::Errand;

/// It prints whether the phone turns by itself, and then how it is held when it does not.
pub const READ: &str =
    "settings get system accelerometer_rotation; settings get system user_rotation";
const POLL: Duration = Duration::from_millis(10);

#[derive(Clone, Copy)]
pub struct Rotation {
    follows_sensor: u8,
    quarter_turns: u8,
}

impl Rotation {
    /// Takes what [`READ`] printed. A setting that was never made is `null`, and acts as 0.
    pub fn read(said: &str) -> Option<Self> {
        let setting = |word: &str| word.replace("null", "0").parse().ok();
        let mut words = said.split_whitespace();
        Some(Self {
            follows_sensor: setting(words.next()?)?,
            quarter_turns: setting(words.next()?)?,
        })
    }

    pub fn fixed_at(quarter_turns: u8) -> Self {
        Self {
            follows_sensor: 0,
            quarter_turns,
        }
    }

    /// The line that has the phone's shell set it.
    pub fn line(self) -> String {
        format!(
            "settings put system user_rotation {}; settings put system accelerometer_rotation {}",
            self.quarter_turns, self.follows_sensor
        )
    }

    /// `adb` is the program with the flags that choose the phone.
    pub fn to_be_put_back(self, adb: Vec<String>, timeout: Duration) -> Errand {
        // During an interrupt no `Process` can start.
        Errand::new(move || {
            let mut command = Command::new(&adb[0]);
            command.args(&adb[1..]).args(["shell", &self.line()]);
            let quiet = command.stdin(Stdio::null()).stdout(Stdio::null());
            let Ok(mut child) = quiet.spawn() else {
                return;
            };
            let deadline = Instant::now() + timeout;
            while matches!(child.try_wait(), Ok(None)) && Instant::now() < deadline {
                std::thread::sleep(POLL);
            }
            let _ = child.kill();
            let _ = child.wait();
        })
    }
}
