//! `optotype._native`. The Python in `package/` turns what users give into these plain arguments.

mod arguments;

use std::cell::RefCell;
use std::ffi::OsString;

use optotype::binding::{self, ChartChoice};
use optotype::{Shrinker, Spec};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::arguments::{Layout, PathArguments, raised};

thread_local! {
    /// An agent sends frames of one size again and again, so buffers and weights are kept.
    static SHRINKER: RefCell<Shrinker> = RefCell::default();
}

#[pyclass(frozen, get_all)]
struct Sent {
    file: Py<PyBytes>,
    size: (u32, u32),
    source_size: (u32, u32),
    media_type: &'static str,
    /// Says what transparency lost, if it lost anything.
    warning: Option<String>,
}

/// `image` is a file, unless it has a `layout`.
#[pyfunction]
fn shrink(
    py: Python<'_>,
    image: &[u8],
    layout: Option<Layout>,
    path: PathArguments,
) -> PyResult<Sent> {
    let sent = py.detach(|| {
        let path = binding::path_to_shrink(&path.choice()?)?;
        SHRINKER.with_borrow_mut(|shrinker| match layout {
            Some(layout) => shrinker.shrink_pixels(&path, layout.of(image)?),
            None => shrinker.shrink(&path, image),
        })
    });
    let sent = sent.map_err(raised)?;
    let size = sent.size();
    let [across, down] = sent.transform().gains();
    let before = |side: u32, gain: f64| (f64::from(side) / gain).round() as u32;
    Ok(Sent {
        file: PyBytes::new(py, sent.bytes()).unbind(),
        size: (size.width, size.height),
        source_size: (before(size.width, across), before(size.height, down)),
        media_type: sent.media_type(),
        warning: sent
            .transparency()
            .map(|finding| format!("{} {}", finding.message, finding.fix)),
    })
}

/// A chart's PNG, and its truth as JSON.
#[pyfunction]
fn render(
    py: Python<'_>,
    screen: Option<String>,
    spec: Option<String>,
    seed: Option<u64>,
    need_pt: Option<f64>,
) -> PyResult<(Vec<u8>, String)> {
    let choice = ChartChoice {
        screen,
        spec,
        seed,
        need_pt,
    };
    py.detach(|| binding::render(&choice)).map_err(raised)
}

/// The JSON that `optotype inspect` prints.
#[pyfunction]
fn inspect(py: Python<'_>, file: &[u8], spec: Option<&str>) -> PyResult<String> {
    let seen = py.detach(|| {
        let spec = spec.map(Spec::load).transpose()?;
        optotype::inspect(file, spec.as_ref())
    });
    Ok(serde_json::json!(seen.map_err(raised)?).to_string())
}

#[pyfunction]
fn run_command(py: Python<'_>, words: Vec<OsString>) -> u8 {
    py.detach(|| binding::run_command(words))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{Sent, inspect, render, run_command, shrink};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
