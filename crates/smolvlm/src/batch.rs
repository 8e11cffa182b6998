//! Writes all the replies that are wanted at one time together.
//!
//! A token of one reply costs a reading of every weight, and memory is slower than the arithmetic.
//! So one reading serves them all. A reply joins when its prompt is in, and leaves when it ends.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Instant;

use rayon::ThreadPoolBuilder;

use crate::draft::{Draft, Generated, Stop};
use crate::error::Computed;
use crate::matrix::{Matrix, have_allocator_keep_freed_strips};
use crate::recent::Recent;
use crate::text::{Cache, Decoder};
use crate::vision::Encoder;
use crate::vocabulary::{Segment, Vocabulary};

/// More would be no faster, and each holds its keys and values. The rest wait their turn.
const MOST_REPLIES: usize = 12;

pub struct Order {
    pub segments: Vec<Segment>,
    pub draft: Draft,
    pub reply_to: Sender<Computed<Generated>>,
}

/// A reply that has begun.
struct Member {
    draft: Draft,
    reply_to: Sender<Computed<Generated>>,
    cache: Cache,
    /// What the decoder takes in next: at first the prompt's embeddings, and then one token's.
    input: Vec<Vec<f32>>,
}

pub struct Batch {
    vocabulary: Arc<Vocabulary>,
    vision: Encoder,
    encoded_tiles: Recent<Matrix>,
    text: Decoder,
    members: Vec<Member>,
}

impl Batch {
    pub fn new(vocabulary: Arc<Vocabulary>, vision: Encoder, text: Decoder) -> Self {
        Self {
            vocabulary,
            vision,
            encoded_tiles: Recent::new(),
            text,
            members: Vec::new(),
        }
    }

    /// Answers orders until the sender is dropped.
    pub fn start(self) -> Computed<Sender<Order>> {
        // Callers that waited on every thread of the global pool would leave it none to work with.
        let pool = ThreadPoolBuilder::new().build()?;
        let (sender, orders) = channel();
        // From within the pool, sharing out a layer does not wake a sleeping thread.
        std::thread::Builder::new().spawn(move || pool.install(|| self.serve(orders)))?;
        Ok(sender)
    }

    fn serve(mut self, orders: Receiver<Order>) {
        have_allocator_keep_freed_strips();
        loop {
            let order = match self.members.len() {
                0 => orders.recv().ok(),
                MOST_REPLIES.. => None,
                _ => orders.try_recv().ok(),
            };
            match order {
                Some(order) => self.admit(order),
                None if self.members.is_empty() => return,
                None => self.step(),
            }
        }
    }

    fn admit(&mut self, order: Order) {
        let started = Instant::now();
        match self.embed(&order.segments) {
            Ok(input) => {
                let member = Member {
                    draft: order.draft,
                    reply_to: order.reply_to,
                    cache: self.text.empty_cache(),
                    input,
                };
                self.advance(vec![member], started);
            }
            Err(error) => drop(order.reply_to.send(Err(error))),
        }
    }

    fn step(&mut self) {
        let members = std::mem::take(&mut self.members);
        self.advance(members, Instant::now());
    }

    fn embed(&mut self, segments: &[Segment]) -> Computed<Vec<Vec<f32>>> {
        let mut embeddings = Vec::new();
        for segment in segments {
            match segment {
                Segment::Tokens(ids) => {
                    for &id in ids {
                        embeddings.push(self.text.embed(id)?);
                    }
                }
                Segment::Tile(tile) => {
                    let encode = || self.vision.encode(tile);
                    let encoded = self.encoded_tiles.get_or_compute(tile, encode);
                    embeddings.extend((0..encoded.tokens()).map(|index| encoded.token(index)));
                }
            }
        }
        Ok(embeddings)
    }

    /// Adds a token to each of these replies, and keeps those that go on.
    fn advance(&mut self, mut members: Vec<Member>, started: Instant) {
        let input = Vec::from_iter(members.iter_mut().flat_map(|it| it.input.drain(..)));
        let mut caches = Vec::from_iter(members.iter_mut().map(|it| &mut it.cache));
        let all_logits = self.text.next_logits(&input, &mut caches);
        let seconds_each = started.elapsed().as_secs_f64() / members.len() as f64;
        for (mut member, logits) in members.into_iter().zip(all_logits) {
            member.draft.seconds += seconds_each;
            let Some(ending) = self.extend(&mut member, &logits).transpose() else {
                self.members.push(member);
                continue;
            };
            let reply = ending.and_then(|stop| member.draft.finish(stop, &self.vocabulary));
            drop(member.reply_to.send(reply));
        }
    }

    fn extend(&self, member: &mut Member, logits: &[f32]) -> Computed<Option<Stop>> {
        let stop = member.draft.extend(logits, &self.vocabulary)?;
        let latest = member.draft.tokens.last().expect("a token was just added");
        member.input.push(self.text.embed(*latest)?);
        Ok(stop)
    }
}
