//! What the recommended setting saves against the next larger usual one.

use optotype_base::geom::Size;
use optotype_image::{ImagePath, PathInternals};

use crate::calibrate::analysis::{Calibration, Setting};
use crate::calibrate::rows::Run;
use crate::model::volume::predict_image;
use crate::render::words::{dollars, thousands};

/// A larger setting, and its screenshots' tokens in 1,000 steps.
struct Larger {
    name: String,
    tokens: f64,
    /// How those are known, unless the model counted them.
    source: &'static str,
}

pub fn sentence(run: &Run, calibration: &Calibration, pick: &Setting) -> Option<String> {
    let cost = pick.per_1000_steps.filter(|cost| cost.tokens > 0)?;
    let larger = if calibration.shots.is_some() {
        // The screenshots have many sizes, so only a setting that was tried has a known cost.
        let costlier = calibration
            .settings
            .iter()
            .filter(|it| tokens(it) > tokens(pick));
        tried(run, costlier.min_by_key(|it| tokens(it))?)
    } else if let Some(path) = next_usual(run, pick.sent) {
        usual(run, calibration, pick, path)
    } else {
        return Some("That is full size, so it saves nothing.".into());
    };

    let Larger { name, source, .. } = &larger;
    let saved = larger.tokens - cost.tokens as f64;
    let percent = (100.0 * saved / larger.tokens).floor();
    if percent < 1.0 {
        return Some(format!("It saves no tokens against {name}{source}."));
    }
    let amount = match cost.usd.filter(|&usd| usd > 0.0) {
        Some(usd) => dollars(Some(usd * saved / cost.tokens as f64)),
        None => format!("{} tokens", thousands(saved as u64)),
    };
    Some(format!(
        "Its screenshots cost {percent}% less than at {name}{source}, which saves {amount} in \
         1,000 steps."
    ))
}

fn tokens(setting: &Setting) -> u64 {
    setting.per_1000_steps.map_or(0, |cost| cost.tokens)
}

fn next_usual(run: &Run, sent: Size) -> Option<ImagePath> {
    let screen = run.setup.screen.pixels();
    let edges = run.setup.edition.defaults.calibrate.max_edges.iter();
    let edges = edges.filter(|&&edge| edge < screen.long_edge());
    let edges = edges.copied().map(Some).chain([None]);
    let mut paths = edges.map(|edge| ImagePath::default().with_max_edge(edge));
    // Resizers round differently, by a pixel.
    paths.find(|path| path.output_size(screen).long_edge() > sent.long_edge() + 1)
}

fn tried(run: &Run, setting: &Setting) -> Larger {
    let is_measured = setting.per_1000_steps.is_some_and(|cost| cost.is_measured);
    Larger {
        name: setting.path.size_rule(),
        tokens: tokens(setting) as f64,
        source: if is_measured { "" } else { predicted_by(run) },
    }
}

fn usual(run: &Run, calibration: &Calibration, pick: &Setting, path: ImagePath) -> Larger {
    let size = path.output_size(run.setup.screen.pixels());
    // What the model counted is not set against what a rule predicts.
    let is_measured = |it: &Setting| it.per_1000_steps.map(|cost| cost.is_measured);
    let alike = calibration.settings.iter();
    let alike = alike.filter(|it| is_measured(it) == is_measured(pick));
    let no_smaller = alike.filter(|it| it.sent.long_edge() + 1 >= size.long_edge());
    let nearest = no_smaller.min_by_key(|it| it.sent.area());
    if let Some(same) = nearest.filter(|it| it.sent.long_edge() <= size.long_edge() + 1) {
        return tried(run, same);
    }
    let predict = |size| predict_image(size, run.terms.rule.as_ref()).tokens as f64;
    let scaled = tokens(pick) as f64 * predict(size) / predict(pick.sent).max(1.0);
    Larger {
        name: path
            .max_edge
            .map_or("full size".into(), |_| path.size_rule()),
        // Some models charge every size alike.
        tokens: nearest.map_or(scaled, |it| scaled.min(tokens(it) as f64)),
        source: predicted_by(run),
    }
}

fn predicted_by(run: &Run) -> &'static str {
    match run.terms.rule {
        Some(_) => " (by the provider's rule)",
        None => " (a rough guess)",
    }
}
