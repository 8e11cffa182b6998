//! The library's charts. Those of the chart crate show their insides to the rest of optotype.

use optotype_base::error::Result;
use optotype_base::geom::Captured;
use optotype_chart::observer::{self, Inspection};
use optotype_chart::screen::Screen;
use optotype_chart::target::{self, Line, Marker};

/// A chart's design, checked and with its font loaded.
#[derive(Clone, Debug)]
pub struct Spec(target::Spec);

impl Spec {
    /// A built-in spec by name, such as `digits`, or a TOML file.
    pub fn load(name_or_path: &str) -> Result<Self> {
        target::Spec::load(name_or_path).map(Self)
    }
}

/// A ladder of random strings, lettered markers, and a code that names the chart.
#[derive(Clone, Debug)]
pub struct Chart(target::Chart);

impl Chart {
    /// The chart for a seed. Its ladder has several strings at `need_pt`.
    pub fn new(spec: &Spec, screen: Screen, seed: u64, need_pt: f64) -> Result<Self> {
        target::Chart::new(&spec.0, screen, seed, need_pt).map(Self)
    }

    /// The markers, in the chart's pixels.
    pub fn markers(&self) -> &[Marker<Captured>] {
        self.0.markers()
    }

    /// The ladder, from the top.
    pub fn lines(&self) -> &[Line] {
        self.0.lines()
    }

    /// The chart as a PNG file.
    pub fn png(&self) -> Vec<u8> {
        self.0.png()
    }
}

/// Measures a PNG, JPEG or WebP file.
/// `spec` is needed only to read the ladder of a chart whose spec is not built in.
pub fn inspect(file: &[u8], spec: Option<&Spec>) -> Result<Inspection> {
    observer::inspect(file, spec.map(|spec| &spec.0))
}
