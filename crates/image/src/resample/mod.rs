//! Resizes rows as they arrive, in two passes, with Pillow's arithmetic.
//!
//! Screenshots are mostly flat, and most of a row is as it was in the row above. A blend of equal
//! values is that value, and a blend of the same values is the same, so both passes copy wherever
//! they can.

mod across;
mod down;
mod plan;
mod reduce;
pub(crate) mod weights;

use optotype_base::geom::Size;

use self::across::{Across, STRIP};
use self::down::Down;
pub(crate) use self::plan::{Resize, draft_scale};
use self::reduce::Reducer;
use crate::strips::Strip;
use crate::vectors::{Block, with_vectors};
use crate::window::{Window, blocks_for};

pub(crate) struct Resampler {
    pub resize: Resize,
    reducer: Option<Reducer>,
    passes: Passes,
}

impl Resampler {
    pub fn new(resize: Resize) -> Self {
        Self {
            reducer: resize.reduction().map(Reducer::new),
            passes: Passes::new(resize),
            resize,
        }
    }

    /// Starts an image, whose rows will arrive in `source`.
    pub fn restart(&mut self, source: &Window) {
        self.passes.restart(self.resize, source);
        if let Some(reducer) = &mut self.reducer {
            reducer.restart(source, self.resize.filtered(), self.passes.rows_needed());
        }
    }

    /// How many of the source's distinct rows are needed at a time.
    pub fn rows_needed(&self) -> usize {
        match &self.reducer {
            Some(reducer) => reducer.rows_needed(),
            None => self.passes.rows_needed(),
        }
    }

    pub fn can_advance(&self, source: &Window) -> bool {
        match &self.reducer {
            Some(reducer) => reducer.can_advance(source),
            None => self.passes.can_advance(source),
        }
    }

    /// Makes every row whose sources have arrived.
    pub fn advance(&mut self, source: &Window) {
        match &mut self.reducer {
            Some(reducer) => self.passes.advance(reducer.advance(source)),
            None => self.passes.advance(source),
        }
    }

    pub fn is_done(&self) -> bool {
        self.passes.down.is_done()
    }

    /// The resized rows that have not been taken yet.
    pub fn made(&mut self) -> &mut Strip {
        &mut self.passes.made
    }
}

struct Passes {
    goes_down_first: bool,
    across: Across,
    down: Down,
    /// Going across first: the rows that have been through that pass.
    narrowed: Window,
    /// Going down first: the rows that have been through that one.
    shortened: [Vec<Block>; STRIP],
    /// Going down first: the latest resized row.
    latest: Vec<u8>,
    made: Strip,
}

impl Passes {
    fn new(resize: Resize) -> Self {
        let [across, down] = resize.taps();
        Self {
            goes_down_first: resize.goes_down_first(),
            across: Across::new(&across, resize.filtered().width as usize),
            down: Down::new(down),
            narrowed: Window::default(),
            shortened: Default::default(),
            latest: vec![0; resize.to.width as usize * 3],
            made: Strip::default(),
        }
    }

    fn restart(&mut self, resize: Resize, source: &Window) {
        self.down.rows_made = 0;
        self.made.clear();
        let filtered = resize.filtered();
        let narrowed = Size::new(resize.to.width, filtered.height);
        self.narrowed.instructions = source.instructions;
        self.narrowed.start(narrowed, 3, self.down.rows_needed());
        let blocks = blocks_for(filtered.width.max(narrowed.width) as usize * 4);
        for row in &mut self.shortened {
            row.resize(blocks, [0; _]);
        }
    }

    fn rows_needed(&self) -> usize {
        if self.goes_down_first {
            self.down.rows_needed()
        } else {
            STRIP
        }
    }

    fn can_advance(&self, source: &Window) -> bool {
        if self.goes_down_first {
            return self.down.can_advance(source);
        }
        let first = self.narrowed.rows_seen();
        source.distinct_rows_from(first) == STRIP
            || (source.is_whole() && !self.narrowed.is_whole())
    }

    fn advance(&mut self, source: &Window) {
        while self.can_advance(source) {
            if self.goes_down_first {
                self.go_down_then_across(source);
            } else {
                self.go_across_then_down(source);
            }
        }
    }

    /// Makes one row of the strip, and sends the strip across if that filled it.
    fn go_down_then_across(&mut self, source: &Window) {
        let top = self.down.rows_made / STRIP * STRIP;
        let made = self.shortened[self.down.rows_made - top].as_flattened_mut();
        with_vectors!(source.instructions, |vectors| {
            self.down.blend(vectors, source, made)
        });
        let height = self.down.rows_made - top;
        if height < STRIP && !self.down.is_done() {
            return;
        }
        let unchanged_since = top.checked_sub(1).map(|above| self.down.first_tap(above));
        let rows = self.shortened.each_ref().map(|row| row.as_flattened());
        self.across.blend(rows, source, unchanged_since);
        for lane in 0..height {
            self.across.patch_row(lane, &mut self.latest);
            let row = self.made.grow(self.latest.len());
            row.copy_from_slice(&self.latest);
        }
    }

    /// Sends the distinct rows that are waiting across, and makes each row that they complete.
    fn go_across_then_down(&mut self, source: &Window) {
        let first = self.narrowed.rows_seen();
        let last_lane = source.distinct_rows_from(first) - 1;
        let rows = std::array::from_fn(|lane| {
            let row = source.distinct_row(source.rank_of(first) + lane.min(last_lane));
            row.as_flattened()
        });
        self.across.blend(rows, source, first.checked_sub(1));
        for row in first..source.rows_seen() {
            if row > 0 && source.rank_of(row) == source.rank_of(row - 1) {
                self.narrowed.repeat_row();
            } else {
                let lane = source.rank_of(row) - source.rank_of(first);
                self.narrowed.push_row(|row, above| {
                    row.copy_from_slice(above);
                    self.across.patch_row(lane, row);
                });
            }
            while self.down.can_advance(&self.narrowed) {
                let made = self.made.grow(self.narrowed.row_bytes);
                with_vectors!(source.instructions, |vectors| {
                    self.down.blend(vectors, &self.narrowed, made)
                });
            }
        }
    }
}
