//! Chooses the pointing fit of a `calibrate` run that holds for an agent.

use optotype_base::error::{Result, reject};
use optotype_base::geom::Size;
use optotype_chart::screen::Screen;
use optotype_image::ImagePath;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::device::spec::Capture;
use crate::model::spec::ModelSpec;
use crate::stack::pointing::ClickCorrection;

/// What an agent's clicks depend on.
pub struct Pointer<'a> {
    pub model: &'a ModelSpec,
    pub screen: Screen,
    pub path: ImagePath,
    /// A server makes the image, so its size is known only once it has been seen.
    pub is_served: bool,
}

pub struct Fit {
    pub correction: ClickCorrection,
    /// The size of the images that it was fitted on.
    pub sent: Size,
    /// One written by hand may not name its model and screen.
    pub names_its_origin: bool,
}

impl Pointer<'_> {
    /// `calibration` is the JSON that `calibrate` prints.
    pub fn fit_in(&self, calibration: &Value) -> Result<Fit> {
        let model = stated::<ModelSpec>(calibration, "model")?;
        let screen = stated::<Screen>(calibration, "screen")?;
        if let Some(model) = &model {
            self.require_model(model)?;
        }
        if let Some(screen) = screen
            && screen != self.screen
        {
            reject!(
                "this fit was made on the screen {screen}, not {}; give --screen {screen}, \
                 or run calibrate with this --screen",
                self.screen
            );
        }
        let Some((correction, sent)) = self.fitted_setting(calibration) else {
            reject!(
                "it has no pointing fit at {}; run calibrate with this --screen and --max-edge",
                self.expected_size()
            );
        };
        Ok(Fit {
            correction,
            sent,
            names_its_origin: model.is_some() && screen.is_some(),
        })
    }

    fn require_model(&self, fitted: &ModelSpec) -> Result<()> {
        let ours = self.model;
        if fitted.name != ours.name {
            reject!(
                "this fit was made for {}, not {1}; run calibrate with --model {1}",
                fitted.name,
                ours.name
            );
        }
        // These change the size at which the model sees an image.
        let resolution_differs = fitted.media_resolution != ours.media_resolution;
        for (flag, differs) in [
            ("--tiling", fitted.tiling != ours.tiling),
            ("--detail", fitted.detail != ours.detail),
            ("--media-resolution", resolution_differs),
        ] {
            if differs {
                reject!("this fit was made with another {flag}; give both commands the same");
            }
        }
        Ok(())
    }

    fn expected_size(&self) -> Size {
        self.path.output_size(self.screen.pixels())
    }

    /// A provider's shrinking depends on the size sent, so only a fit at this very size will do.
    fn fitted_setting(&self, calibration: &Value) -> Option<(ClickCorrection, Size)> {
        let settings = calibration["settings"].as_array()?;
        let both_served = self.is_served && calibration["capture"] == json!(Capture::Mcp);
        // A server rounds in its own way, and may shrink what it was not asked to.
        let asked_alike = settings
            .iter()
            .filter(|setting| both_served && setting["max_edge"] == json!(self.path.max_edge));
        let sized_alike = settings
            .iter()
            .filter(|setting| setting["sent"] == json!(self.expected_size()));
        asked_alike.chain(sized_alike).find_map(|setting| {
            let correction = ClickCorrection::deserialize(&setting["pointing"]).ok()?;
            Some((correction, Size::deserialize(&setting["sent"]).ok()?))
        })
    }
}

fn stated<'a, T: Deserialize<'a>>(calibration: &'a Value, key: &str) -> Result<Option<T>> {
    Option::deserialize(&calibration[key]).or_else(|cause| {
        reject!("its `{key}` cannot be read ({cause}); give what `calibrate --json` printed")
    })
}
