//! An arm as a plan gives it, which may be the user's own agent in place of our loop.

use std::ops::Not;

use optotype_base::error::{Result, reject};
use optotype_image::ImagePath;
use serde::{Deserialize, Serialize};

use crate::agent::arm::{Arm, Protocol};
use crate::agent::policy::noise::Noise;
use crate::agent::policy::settings::PolicySpec;
use crate::device::command_line::CommandLine;
use crate::device::spec::DeviceSpec;
use crate::model::cost::Prices;
use crate::model::spec::{ModelName, ModelSpec};
use crate::stack::pointing::ClickCorrection;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ArmPlan {
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<CommandLine>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    pub path: Option<ImagePath>,
    pub image: Option<bool>,
    #[serde(default)]
    pub boxes: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub screenshot_only: bool,
    pub model: Option<ModelSpec>,
    pub protocol: Option<Protocol>,
    #[serde(default)]
    pub policy: Vec<PolicySpec>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub noise: Option<Noise>,
    pub calibration: Option<ClickCorrection>,
    pub prices: Option<Prices>,
    #[serde(default, skip_serializing_if = "DeviceSpec::is_default")]
    pub device: DeviceSpec,
}

impl ArmPlan {
    pub fn as_command(&self, command: &CommandLine) -> Result<Arm> {
        let name = &self.name;
        if let Some(key) = self.key_of_our_loop() {
            reject!("arm `{name}` has a command, which `{key}` cannot change; remove one of them");
        }
        let sends_no_image = self.image == Some(false);
        if sends_no_image && self.path.is_some() {
            reject!("arm `{name}` has both a path and image = false; keep one");
        }
        let lacks_edge = self.path.is_none_or(|path| path.max_edge.is_none());
        if (command.mentions("edge") && lacks_edge)
            || (command.mentions("quality") && self.path.is_none())
        {
            reject!(
                "the command of arm `{name}` takes {{edge}} or {{quality}} from its path; \
                 give it one, as in path = {{ max_edge = 1024, quality = 70 }}"
            );
        }
        if let Some(path) = self.path {
            path.validate()?;
        }
        Ok(Arm {
            name: name.clone(),
            command: Some(command.clone()),
            folder: self.folder.clone(),
            path: self.path,
            sends_no_image,
            boxes: false,
            screenshot_only: false,
            model: ModelSpec::named(ModelName::None),
            protocol: None,
            policy: Vec::new(),
            noise: None,
            calibration: None,
            device: DeviceSpec::default(),
        })
    }

    fn key_of_our_loop(&self) -> Option<&'static str> {
        let keys = [
            ("boxes", self.boxes),
            ("screenshot_only", self.screenshot_only),
            ("model", self.model.is_some()),
            ("protocol", self.protocol.is_some()),
            ("policy", !self.policy.is_empty()),
            ("noise", self.noise.is_some()),
            ("calibration", self.calibration.is_some()),
            ("device", !self.device.is_default()),
        ];
        keys.into_iter()
            .find_map(|(key, is_given)| is_given.then_some(key))
    }
}

/// Refuses two arms whose paths differ, and whose commands are never told so.
pub fn check_paths_reach_commands(arms: &[Arm]) -> Result<()> {
    for (index, one) in arms.iter().enumerate() {
        for other in &arms[index + 1..] {
            let is_set_apart = one.path != other.path || one.sends_no_image != other.sends_no_image;
            let is_same_program = one.command.is_some() && one.folder == other.folder;
            if is_same_program && is_set_apart && as_told(one) == as_told(other) {
                reject!(
                    "arms {} and {} differ in their images, and would run the very same command; \
                     put {{edge}} or {{quality}} in it",
                    one.name,
                    other.name
                );
            }
        }
    }
    Ok(())
}

fn as_told(arm: &Arm) -> Option<CommandLine> {
    let edge = arm.path.and_then(|path| path.max_edge);
    let values = [
        ("edge", edge.map(|edge| edge.to_string())),
        ("quality", arm.path.map(|path| path.quality.to_string())),
    ];
    arm.command.as_ref()?.filled(&values).ok()
}
