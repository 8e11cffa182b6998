//! A program written against the Rust API of release 0.1.0. It spells out every exported name with
//! its type, so a break stops it compiling. Add to it, but never change what it asks for.

use std::fmt::{Debug, Display};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::PathBuf;
use std::process::ExitCode;
use std::str::FromStr;
use std::time::Duration;

use optotype::{
    Captured, Chart, ChartCode, Chroma, Delivered, Error, Filter, Finding, Format, ImageInfo,
    ImagePath, Inspection, Line, LineReading, Marker, OnScreen, Point, Screen, Severity, Shrinker,
    Shrunk, Size, Spec, Stage, StageTimes, Transform, inspect, run_command_line,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

type Fallible<T> = Result<T, Error>;
type Capturing = Transform<OnScreen, Captured>;
type Shrinking = Transform<Captured, Delivered>;

/// Compiles only if each of the types has all of the traits.
macro_rules! implement {
    ([$($type:ty),+ $(,)?]: $($traits:tt)+) => {{
        fn check<T: $($traits)+>() {}
        $(check::<$type>();)+
    }};
}

/// Compiles only if the type has these public fields, with exactly these types.
macro_rules! fields {
    ($type:ty { $($field:ident: $field_type:ty,)+ }) => {
        $(let _: fn($type) -> $field_type = |value| value.$field;)+
    };
}

// Each of these functions passes by compiling.
const _: [fn(); 6] = [
    traits,
    automatic_traits,
    geometry,
    image_path,
    charts,
    inspection,
];

fn traits() {
    implement!([Error]: std::error::Error + Debug + Display);
    implement!([OnScreen, Captured, Delivered]: Copy + Debug + PartialEq);
    implement!([Point<OnScreen>, Shrinking, Size, ImagePath]:
        Copy + Debug + PartialEq + Serialize + DeserializeOwned);
    implement!([Size]: Eq + Display + From<[u32; 2]>);
    implement!([[u32; 2]]: From<Size>);
    implement!([Screen]: Default);
    implement!([Screen, Stage, Severity, Filter, Format, Chroma]:
        Copy + Debug + Eq + Display + FromStr<Err = Error> + Serialize + DeserializeOwned);
    implement!([Stage, Severity, Filter, Format, Chroma]: Ord);
    implement!([ImagePath]: Default + Display);
    implement!([Shrinker]: Default);
    implement!([StageTimes]: Copy + Debug + Default);
    implement!([Shrunk, Spec, Chart]: Clone + Debug);
    implement!([Inspection]: Clone + Debug + Serialize);
    implement!([Finding, ChartCode]: Clone + Debug + PartialEq + Serialize);
    implement!([ImageInfo, LineReading, Line, Marker<Captured>, Marker<Delivered>]:
        Clone + Debug + PartialEq + Serialize + DeserializeOwned);
}

fn automatic_traits() {
    implement!([Error, Spec, Chart]: Send + Sync + Unpin + 'static);
    implement!([
        OnScreen, Captured, Delivered, Point<OnScreen>, Shrinking, Size, Screen,
        ImagePath, Filter, Format, Chroma, Shrinker, Shrunk, StageTimes, ImageInfo,
        Line, Marker<Captured>, Inspection, ChartCode, LineReading, Finding, Stage, Severity,
    ]: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static);
}

/// Points and transforms work in any space, a user's own included.
fn in_any_spaces<A, B, C>() {
    fields!(Point<A> { x: f64, y: f64, });
    let _: fn(f64, f64) -> Point<A> = Point::new;
    let _: fn(Point<A>, Point<A>) -> f64 = Point::distance;

    let _: fn(&Transform<A, B>) -> [[f64; 3]; 2] = Transform::matrix;
    let _: fn(&Transform<A, B>, Point<A>) -> Point<B> = Transform::apply;
    let _: fn(&Transform<A, B>) -> Transform<B, A> = Transform::inverse;
    type Then<A, B, C> = fn(&Transform<A, B>, &Transform<B, C>) -> Transform<A, C>;
    let _: Then<A, B, C> = Transform::then;

    fields!(Marker<A> { label: String, at: Point<A>, });
}

fn geometry() {
    in_any_spaces::<OnScreen, Captured, Delivered>();
    // A space has no values.
    let _: fn(OnScreen) -> ! = |space| match space {};
    let _: fn(Captured) -> ! = |space| match space {};
    let _: fn(Delivered) -> ! = |space| match space {};

    let _: fn(u32, u32) -> Size = Size::new;
    let _: fn(u32, u32) -> Size = |width, height| Size { width, height };

    let _: fn(&Screen) -> Size = Screen::pixels;
    let _: fn(&Screen) -> f64 = Screen::scale;
    let _: fn(&Screen) -> Capturing = Screen::to_pixels;
}

fn image_path() {
    fields!(ImagePath {
        max_edge: Option<u32>,
        max_width: Option<u32>,
        max_area: Option<u32>,
        filter: Filter,
        format: Format,
        quality: u8,
        chroma: Chroma,
    });
    let _: fn(&ImagePath, Size) -> Size = ImagePath::output_size;
    let _: fn(&ImagePath, &[u8]) -> Fallible<Shrunk> = ImagePath::shrink;

    type Sweep = fn(&mut Shrinker, &[ImagePath], &[u8]) -> Fallible<Vec<Shrunk>>;
    let _: fn() -> Shrinker = Shrinker::new;
    let _: fn(&mut Shrinker, &ImagePath, &[u8]) -> Fallible<Shrunk> = Shrinker::shrink;
    let _: Sweep = Shrinker::sweep;

    let _: fn(&Shrunk) -> &[u8] = Shrunk::bytes;
    let _: fn(&Shrunk) -> Size = Shrunk::size;
    let _: fn(&Shrunk) -> Shrinking = Shrunk::transform;
    let _: fn(&Shrunk) -> StageTimes = Shrunk::times;
    fields!(StageTimes {
        decode: Duration,
        resize: Duration,
        encode: Duration,
    });
}

fn charts() {
    let _: fn(&str) -> Fallible<Spec> = Spec::load;
    let _: fn(&Spec, Screen, u64, f64) -> Fallible<Chart> = Chart::new;
    let _: fn(&Chart) -> &[Marker<Captured>] = Chart::markers;
    let _: fn(&Chart) -> &[Line] = Chart::lines;
    let _: fn(&Chart) -> Vec<u8> = Chart::png;
    fields!(Line {
        text: String,
        pt: f64,
    });
}

fn inspection() {
    let _: fn(&[u8], Option<&Spec>) -> Fallible<Inspection> = inspect;
    fields!(Inspection {
        image: ImageInfo,
        chart: Option<ChartCode>,
        matrix: Option<Shrinking>,
        markers: Vec<Marker<Delivered>>,
        lines: Vec<LineReading>,
        findings: Vec<Finding>,
    });
    fields!(ImageInfo {
        size: Size,
        media_type: String,
        quality: Option<u8>,
        quality_exact: Option<bool>,
        chroma: Option<String>,
        bytes: usize,
    });
    fields!(ChartCode {
        version: u64,
        seed: u64,
        size: Size,
        screen: Screen,
        need_pt: f64,
        spec_id: String,
        spec: Option<String>,
    });
    fields!(LineReading { pt: f64, text: String, read: Option<String>, });
    fields!(Finding {
        code: &'static str,
        stage: Stage,
        severity: Severity,
        message: String,
        fix: String,
    });
}

const _: fn() -> ExitCode = run_command_line;

/// The variants are given in their order, each with its word.
#[track_caller]
fn assert_spelled<T>(variants: &[(T, &str)])
where
    T: Copy + Debug + Ord + Display + FromStr<Err = Error> + Serialize + DeserializeOwned,
{
    assert!(variants.is_sorted());
    for &(variant, word) in variants {
        assert_eq!(variant.to_string(), word);
        assert_eq!(word.parse::<T>().unwrap(), variant);
        assert_eq!(json!(variant), word);
        assert_eq!(serde_json::from_value::<T>(json!(word)).unwrap(), variant);
    }
}

#[test]
fn every_variant_keeps_its_word_and_its_order() {
    assert_spelled(&[
        (Stage::Capture, "capture"),
        (Stage::Resize, "resize"),
        (Stage::Encode, "encode"),
        (Stage::Request, "request"),
        (Stage::Provider, "provider"),
        (Stage::Model, "model"),
        (Stage::Click, "click"),
        (Stage::Analysis, "analysis"),
    ]);
    assert_spelled(&[
        (Severity::Note, "note"),
        (Severity::Fault, "fault"),
        (Severity::Inconclusive, "inconclusive"),
    ]);
    assert_spelled(&[
        (Filter::Lanczos, "lanczos"),
        (Filter::Bicubic, "bicubic"),
        (Filter::Bilinear, "bilinear"),
        (Filter::Box, "box"),
        (Filter::Nearest, "nearest"),
    ]);
    assert_spelled(&[
        (Format::Jpeg, "jpeg"),
        (Format::Png, "png"),
        (Format::WebP, "webp"),
    ]);
    assert_spelled(&[
        (Chroma::Quarter, "4:2:0"),
        (Chroma::Half, "4:2:2"),
        (Chroma::Full, "4:4:4"),
    ]);
}

#[test]
fn errors_can_be_made_and_taken_apart() {
    let _: fn(Error) -> Option<(PathBuf, std::io::Error)> = |error| match error {
        Error::Io { path, cause, .. } => Some((path, cause)),
        _ => None,
    };
    let makers: [fn(String) -> Error; 2] = [Error::Input, Error::Unavailable];
    for make in makers {
        assert_eq!(make("why".into()).to_string(), "why");
    }
    assert!(matches!("nokia".parse::<Screen>(), Err(Error::Input(_))));
    assert!(matches!(inspect(b"hello", None), Err(Error::Input(_))));
}

#[test]
fn a_chart_is_drawn_shrunk_and_found_again() -> Fallible<()> {
    let screen: Screen = "iphone-17-pro-max".parse()?;
    assert_eq!(screen.pixels(), Size::new(1320, 2868));
    let chart = Chart::new(&Spec::load("digits")?, screen, 7, 11.0)?;

    let mut path = ImagePath::default();
    path.max_edge = Some(512);
    let sent = Shrinker::new().shrink(&path, &chart.png())?;
    assert_eq!(sent.size().to_string(), "235x512");
    assert_eq!(json!(sent.size()), json!([235, 512]));

    let seen = inspect(sent.bytes(), None)?;
    assert_eq!(seen.image.media_type, "image/jpeg");
    assert_eq!(seen.image.quality, Some(70));
    assert_eq!(seen.chart.unwrap().seed, 7);
    assert_eq!(seen.findings, []);
    assert_eq!(seen.markers.len(), chart.markers().len());
    for (found, drawn) in seen.markers.iter().zip(chart.markers()) {
        assert_eq!(found.label, drawn.label);
        assert!(found.at.distance(sent.transform().apply(drawn.at)) < 0.5);
    }
    Ok(())
}
