//! Looks at a page that changes without loading: after a click, and after a scroll.

use std::time::Duration;

use optotype_base::error::Result;

use super::analysis::{Examination, Look, LookKind, Scroll, clicked};
use super::clicks::click;
use super::examiner::{Examiner, chart_number};
use crate::device::Device;
use crate::device::pages::{Charts, Report};
use crate::stack::camera::{DRAWING, show_at, wait_until_drawn};

/// The chart that the live page starts with.
const LIVE_CHART: u64 = 4;
/// A share of the page's height.
const SCROLL: f64 = 0.4;
/// How long a page may take to come to rest, and say so.
const SCROLLING: Duration = Duration::from_secs(3);

impl Examiner {
    /// Nothing more is pressed or turned once a click has been lost.
    pub(super) fn examine_live_page(
        &self,
        device: &mut dyn Device,
        examined: &mut Examination,
    ) -> Result<()> {
        let Some(frame) = clicked(&examined.looks).and_then(Look::frame) else {
            return Ok(());
        };
        let known_click = examined.clicks.first().map(|first| first.sent);
        let scrolls = device.abilities().scrolls;
        let all_landed = examined.clicks.iter().all(|made| made.landed.is_some());
        if !all_landed || (known_click.is_none() && !scrolls) {
            return Ok(());
        }
        let url = Charts::live_url(LIVE_CHART);
        if show_at(device, &url, LIVE_CHART, DRAWING)?.is_none() {
            return Ok(());
        }

        if let Some(at) = known_click {
            let made = click(device, at)?;
            if made.landed.is_none() {
                // The page takes only a whole press and release, which not every tool makes.
                return Ok(());
            }
            let look = self.look_when_drawn(device, LookKind::AfterClick)?;
            examined.later_looks.extend(look);
        }
        if scrolls
            && device
                .scroll([0.0, SCROLL * frame.page.points()[1]])?
                .is_ok()
        {
            examined.scroll = Some(scroll_of_page(device));
            if let Some(Scroll::By(_)) = examined.scroll {
                examined.later_looks.extend(self.look_after_scroll(device)?);
            }
        }
        Ok(())
    }

    /// A picture that came with the scroll's own reply may be from before the new chart was drawn.
    fn look_after_scroll(&self, device: &mut dyn Device) -> Result<Option<Look>> {
        let look = self.look_when_drawn(device, LookKind::AfterScroll)?;
        if !device.can_look_again() && look.as_ref().is_some_and(lacks_its_chart) {
            return self
                .look(LookKind::AfterScroll, device.screenshot()?)
                .map(Some);
        }
        Ok(look)
    }

    fn look_when_drawn(&self, device: &mut dyn Device, kind: LookKind) -> Result<Option<Look>> {
        if wait_until_drawn(device, chart_number(kind), DRAWING)?.is_none() {
            return Ok(None);
        }
        self.look(kind, device.screenshot()?).map(Some)
    }
}

fn lacks_its_chart(look: &Look) -> bool {
    let Some(seen) = &look.seen else {
        return false;
    };
    seen.chart
        .as_ref()
        .is_none_or(|chart| chart.seed != look.seed)
}

fn scroll_of_page(device: &dyn Device) -> Scroll {
    let is_scroll = |report: &Report| matches!(report, Report::Scrolled { .. });
    match device.pages().take_report(SCROLLING, is_scroll) {
        Some(Report::Scrolled { by }) => Scroll::By(by),
        _ => Scroll::Stayed,
    }
}
