//! A scripted model with chosen weaknesses. Its luck comes from the image, so it repeats itself.

use optotype::{Inspection, inspect};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::mock::{Answer, Mock, Seen, of_each_image};

#[derive(Clone, Copy)]
pub struct Reader {
    /// The smallest em that it reads.
    pub readable_px: f64,
    /// The share of calls in which it reads nothing.
    pub failed_calls: f64,
    /// The share of strings that it misses at any size.
    pub missed_strings: f64,
    /// The standard deviation of its points on each axis. `None` if it cannot point.
    pub scatter_px: Option<f64>,
}

pub const SHARP: Reader = Reader {
    readable_px: 3.3,
    failed_calls: 0.0,
    missed_strings: 0.0,
    scatter_px: Some(0.4),
};

impl Reader {
    pub fn serve(self) -> Mock {
        Mock::start(move |request| self.answer(request))
    }

    pub fn answer(self, request: &Seen) -> Answer {
        of_each_image(request, |image| {
            Answer::Text(self.reply(&request.text(), image))
        })
    }

    pub fn reply(self, prompt: &str, image: &[u8]) -> String {
        let seen = inspect(image, None).unwrap();
        let mut luck = Luck(Sha256::digest(image).into());
        if prompt.contains("coordinates") {
            self.point(&seen, &mut luck)
        } else {
            self.read(seen, &mut luck)
        }
    }

    fn read(self, seen: Inspection, luck: &mut Luck) -> String {
        let has_failed = luck.uniform() < self.failed_calls;
        let Some(chart) = seen.chart.filter(|_| !has_failed) else {
            return "Sorry, something went wrong.".into();
        };
        let px_per_pt = f64::from(seen.image.size.height) / chart.screen.points()[1];
        let mut reply = String::new();
        for line in seen.lines {
            let is_large_enough = line.pt * px_per_pt >= self.readable_px;
            let is_read = is_large_enough && luck.uniform() >= self.missed_strings;
            reply += if is_read { &line.text } else { "?" };
            reply.push('\n');
        }
        reply
    }

    fn point(self, seen: &Inspection, luck: &mut Luck) -> String {
        let Some(scatter) = self.scatter_px else {
            return "I cannot point.".into();
        };
        let points = seen.markers.iter().map(|marker| {
            let point = [marker.at.x, marker.at.y].map(|it| it + scatter * luck.normal());
            json!({"label": marker.label, "point": point})
        });
        Value::from_iter(points).to_string()
    }
}

struct Luck([u8; 32]);

impl Luck {
    fn uniform(&mut self) -> f64 {
        self.0 = Sha256::digest(self.0).into();
        (f64::from(u16::from_le_bytes([self.0[0], self.0[1]])) + 0.5) / 65536.0
    }

    /// By the Box-Muller transform.
    fn normal(&mut self) -> f64 {
        (-2.0 * self.uniform().ln()).sqrt() * (std::f64::consts::TAU * self.uniform()).cos()
    }
}
