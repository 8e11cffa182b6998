//! Serves the page that tells a real model where to click, and hears its clicks.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::Router;
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use optotype_base::error::Result;
use optotype_base::geom::{OnScreen, Point};
use optotype_chart::observer::Inspection;
use optotype_image::encode_png_quickly;
use serde::Deserialize;

use super::cues::Cues;
use crate::editions::Edition;
use crate::listen::event::{Event, Update};
use crate::stack::clicks::{Frame, Judged, Landings, Sight};

#[derive(Clone)]
pub struct CuedPage(Arc<Mutex<Shown>>);

struct Shown {
    cues: Cues,
    is_open: bool,
    updates: Vec<Update>,
    /// The latest one of a chart.
    screenshot: Option<Frame>,
}

#[derive(Deserialize)]
struct Click {
    chart: u64,
    screen: String,
    at: Point<OnScreen>,
}

impl CuedPage {
    pub fn new(seed: u64, clicks: usize) -> Result<Self> {
        Ok(Self(Arc::new(Mutex::new(Shown {
            cues: Cues::new(seed, clicks)?,
            is_open: false,
            updates: Vec::new(),
            screenshot: None,
        }))))
    }

    fn shown(&self) -> MutexGuard<'_, Shown> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn routes(&self) -> Router {
        Router::new()
            .route("/", get(Html(Edition::newest().listen.page)))
            .route("/picture/{chart}/{screen}", get(picture))
            .route("/.optotype/click", post(click))
            .fallback(StatusCode::NOT_FOUND)
            .with_state(self.clone())
    }

    pub fn is_open(&self) -> bool {
        self.shown().is_open
    }

    pub fn clicks(&self) -> usize {
        self.shown().cues.landed.len()
    }

    pub fn is_done(&self) -> bool {
        let cues = &self.shown().cues;
        cues.landed.len() >= cues.wanted
    }

    pub fn take_updates(&self) -> Vec<Update> {
        std::mem::take(&mut self.shown().updates)
    }

    pub fn was_sent_as(&self, seen: &Inspection, sight: Sight) {
        if let Some(frame) = Frame::of(seen) {
            self.shown().screenshot = Some(Frame { sight, ..frame });
        }
    }

    /// `None` until a click has landed.
    pub fn judged(&self) -> Option<Judged> {
        let shown = self.shown();
        let unseen = Frame::of_page(shown.cues.screen?);
        let frame = shown.screenshot.unwrap_or(unseen);
        let all = shown.cues.landed.clone();
        Some(Landings { frame, all }.judged_as_a_models())
    }
}

async fn picture(
    State(page): State<CuedPage>,
    Path((chart, screen)): Path<(u64, String)>,
) -> Response {
    let cue = {
        let mut shown = page.shown();
        let cue = screen.parse().ok().and_then(|it| shown.cues.cue(chart, it));
        shown.is_open |= cue.is_some();
        if cue.is_none() && chart == 0 {
            shown.updates.push(Update::NoChartFits { screen });
        }
        cue
    };
    // Drawing takes a while, and replies stream through the same thread.
    let draw = || Some(encode_png_quickly(&cue?.pixels()).bytes.to_vec());
    let headers = [
        (header::CONTENT_TYPE, "image/png"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    match tokio::task::spawn_blocking(draw).await {
        Ok(Some(png)) => (headers, png).into_response(),
        _ => StatusCode::NOT_FOUND.into_response(),
    }
}

async fn click(State(page): State<CuedPage>, body: Bytes) {
    let mut shown = page.shown();
    if let Ok(Click { chart, screen, at }) = serde_json::from_slice(&body)
        && let Ok(screen) = screen.parse()
        && let Some(click) = shown.cues.land(chart, screen, at)
    {
        shown.updates.push(Update::Measured(Event::Click(click)));
    }
}
