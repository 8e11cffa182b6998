//! Makes, stores and inspects a `calibrate` run's images, through our path, a user's command or a user's server.

use std::time::Instant;

use optotype_base::error::Result;
use optotype_base::geom::{Captured, Delivered, OnScreen, Transform};
use optotype_chart::observer::{Inspection, LineReading, inspect};
use optotype_chart::target::Chart;
use optotype_image::{Encoded, ImagePath, Shrinker, encode_png_quickly};
use rayon::prelude::*;

use crate::analysis::delivery::stale;
use crate::run::Progress;
use crate::run::camera::{Camera, Shown};
use crate::run::through::Through;
use crate::schema::calibration::{Event, ImageRow, Setup};
use crate::schema::device::Capture;
use crate::schema::spoiled::Spoiled;
use crate::store::{EVENTS, IMAGES, RunFolder, load_calibration};

/// An image, and where its chart should be.
struct Arrival {
    image: Encoded,
    seen: Inspection,
    to_image: Transform<Captured, Delivered>,
    to_screen: Option<Transform<Delivered, OnScreen>>,
    seconds: f64,
}

/// Adds the images that the run does not have yet. A fault that leaves nothing to measure is recorded, and ends it.
pub fn deliver_images(
    folder: &RunFolder,
    camera: &mut Camera,
    through: Option<&Through>,
) -> Result<()> {
    let (setup, done): (Setup, _) = (folder.setup()?, load_calibration(folder)?.images);
    let (events, journal) = (folder.journal(EVENTS)?, folder.journal(IMAGES)?);
    if let Some(version) = camera.name() {
        events.append(&Event::Browser { version })?;
    }
    // A server is started for each setting; any other screenshot serves them all.
    let settings: Vec<usize> = (0..setup.settings.len()).collect();
    let groups = settings.chunks(if setup.capture == Capture::Mcp {
        1
    } else {
        settings.len()
    });
    let progress = Progress::new("Charts", groups.len() * setup.charts);
    for (group, index) in
        groups.flat_map(|group| (0..setup.charts).map(move |index| (group, index)))
    {
        let missing: Vec<usize> = group
            .iter()
            .copied()
            .filter(|&setting| !done.contains_key(&(index, setting)))
            .collect();
        let paths: Vec<ImagePath> = missing
            .iter()
            .map(|&setting| setup.settings[setting])
            .collect();
        if !missing.is_empty() {
            let (chart, arrivals) = match take(camera, &setup, index as u64, &paths, through)? {
                Ok(taken) => taken,
                Err(spoiled) => return events.append(&Event::Spoiled(spoiled)),
            };
            for (setting, arrival) in missing.into_iter().zip(arrivals) {
                if let Some(spoiled) = stale(&arrival.seen, chart.identity.seed) {
                    return events.append(&Event::Spoiled(spoiled));
                }
                journal.append(&row(folder, &chart, arrival, (index, setting))?)?;
            }
        }
        progress.advance();
    }
    Ok(())
}

fn take(
    camera: &mut Camera,
    setup: &Setup,
    number: u64,
    paths: &[ImagePath],
    through: Option<&Through>,
) -> Result<Result<(Chart, Vec<Arrival>), Spoiled>> {
    if setup.capture == Capture::Mcp {
        let served = match camera.serve(number, paths[0].max_edge)? {
            Ok(served) => served,
            Err(spoiled) => return Ok(Err(spoiled)),
        };
        let page = served
            .seen
            .chart
            .as_ref()
            .map_or(setup.screen, |code| code.screen);
        // The page does not start at a phone's corner, so it says nothing of where the screen does.
        let measured = served
            .seen
            .matrix
            .filter(|map| !served.whole_screen || map.is_turned());
        let arrival = Arrival {
            to_image: served.seen.matrix.unwrap_or(Transform::resizing(
                page.pixels().sides(),
                served.image.size.sides(),
            )),
            to_screen: measured.map(|map| page.to_pixels().then(&map).inverse()),
            image: served.image,
            seen: served.seen,
            seconds: served.seconds,
        };
        return Ok(Ok((camera.charts.chart(number, page)?, vec![arrival])));
    }
    let shown = match camera.shoot(number, setup.screen)? {
        Ok(shown) => shown,
        Err(spoiled) => return Ok(Err(spoiled)),
    };
    let arrivals = through.map_or_else(
        || by_our_path(&shown, paths),
        |command| by_command(&shown, paths, command, setup),
    )?;
    Ok(Ok((shown.chart, arrivals)))
}

fn by_our_path(shown: &Shown, paths: &[ImagePath]) -> Result<Vec<Arrival>> {
    let arrivals = Shrinker::new()
        .sweep_pixels(paths, &shown.pixels, Instant::now())?
        .into_par_iter()
        .map(|sent| {
            Ok(Arrival {
                seen: inspect(sent.bytes(), Some(&shown.chart.spec))?,
                to_image: shown.placement.then(&sent.transform()),
                to_screen: None,
                seconds: (sent.times().decode + sent.times().resize + sent.times().encode)
                    .as_secs_f64(),
                image: sent.image,
            })
        });
    arrivals.collect()
}

/// One at a time: a user's script may not expect to run beside itself.
fn by_command(
    shown: &Shown,
    paths: &[ImagePath],
    command: &Through,
    setup: &Setup,
) -> Result<Vec<Arrival>> {
    let screenshot = encode_png_quickly(&shown.pixels);
    let to_chart = setup.screen.to_pixels().then(&shown.placement.inverse());
    let arrival = |path: &ImagePath| {
        let started = Instant::now();
        let (image, seconds) = (
            command.apply(&screenshot, path)?,
            started.elapsed().as_secs_f64(),
        );
        let seen = inspect(&image.bytes, Some(&shown.chart.spec))?;
        let by_size = shown.placement.then(&Transform::resizing(
            screenshot.size.sides(),
            image.size.sides(),
        ));
        let to_screen = seen.matrix.map(|map| to_chart.then(&map).inverse());
        Ok(Arrival {
            to_image: seen.matrix.unwrap_or(by_size),
            to_screen,
            image,
            seen,
            seconds,
        })
    };
    paths.iter().map(arrival).collect()
}

fn row(
    folder: &RunFolder,
    chart: &Chart,
    arrival: Arrival,
    place: (usize, usize),
) -> Result<ImageRow> {
    let Arrival {
        image,
        seen,
        to_image,
        to_screen,
        seconds,
    } = arrival;
    let read = |row: usize| seen.lines.get(row).and_then(|line| line.read.clone());
    let lines = chart.lines().iter().enumerate();
    Ok(ImageRow {
        chart: place.0,
        setting: place.1,
        file: folder.store(&image)?,
        path_seconds: seconds,
        markers: chart
            .markers()
            .iter()
            .map(|marker| marker.mapped(&to_image))
            .collect(),
        line_bounds: chart
            .slots
            .iter()
            .map(|slot| to_image.apply_rect(&slot.bounds))
            .collect(),
        lines: lines
            .map(|(row, line)| LineReading::new(line, read(row)))
            .collect(),
        info: seen.image,
        found: seen.markers,
        to_screen,
    })
}
