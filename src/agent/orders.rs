//! Asks the policies for their orders, and carries those out.

use std::collections::VecDeque;

use crate::agent::executor::Effect;
use crate::agent::observation::Observation;
use crate::agent::policy::{Heard, Order, Past, Policy, Question};
use crate::agent::{End, Loop, prompts};
use crate::model::{Request, Turn};
use crate::reply::without_thinking;
use crate::schema::action::Action;
use crate::schema::policy::{PolicyName, PolicySpec};
use crate::schema::task::Checked;
use crate::schema::trial::{Consult, Intervention, Outcome};

pub struct InForce {
    name: PolicyName,
    policy: Box<dyn Policy>,
    pub hidden: Vec<usize>,
}

impl InForce {
    pub fn all(specs: &[PolicySpec]) -> Vec<Self> {
        let mut all: Vec<Self> = specs
            .iter()
            .map(|spec| Self {
                name: spec.name,
                policy: super::policy::build(spec),
                hidden: Vec::new(),
            })
            .collect();
        all.sort_by_key(|one| one.name);
        all
    }
}

/// One policy's turn at one step.
#[derive(Clone, Copy)]
struct Turning<'a> {
    policy: usize,
    step: usize,
    /// Those of a `done` that is being decided on.
    checks: Option<&'a [Checked]>,
}

impl Loop<'_> {
    pub(super) fn before_request(&mut self) -> Result<(), End> {
        for policy in 0..self.policies.len() {
            let past = Past {
                steps: &self.trial.steps,
                signature: &self.seen.signature,
            };
            let orders = self.policies[policy].policy.before_request(&past);
            self.obey(
                Turning {
                    policy,
                    step: self.trial.steps.len() + 1,
                    checks: None,
                },
                orders,
            )?;
        }
        Ok(())
    }

    /// What the model is told in place of the action being carried out, if a policy steps in.
    pub(super) fn before_action(
        &mut self,
        action: &Action,
        checks: &[Checked],
    ) -> Result<Option<Effect>, End> {
        let step = self.trial.steps.len();
        for policy in 0..self.policies.len() {
            let past = Past {
                steps: &self.trial.steps[..step - 1],
                signature: &self.seen.signature,
            };
            let orders = self.policies[policy].policy.before_action(&past, action);
            if let Some(effect) = self.obey(
                Turning {
                    policy,
                    step,
                    checks: Some(checks),
                },
                orders,
            )? {
                return Ok(Some(effect));
            }
        }
        Ok(None)
    }

    fn obey(&mut self, turn: Turning<'_>, orders: Vec<Order>) -> Result<Option<Effect>, End> {
        let (mut orders, mut effect) = (VecDeque::from(orders), None);
        while let Some(order) = orders.pop_front() {
            match order {
                Order::Log(kind, detail) => self.log(turn, kind, detail, None),
                Order::Note(note) => self.notes.push(note),
                Order::Hide(steps) => self.policies[turn.policy].hidden = steps,
                Order::Refuse(reason) => effect = Some(Effect::refused(&reason)),
                Order::Answer(result) => effect = Some(Effect::said(result)),
                Order::End => return Err(End::Outcome(Outcome::EndedEarly)),
                Order::Restore { step, depth } => self.restore(turn, step, depth)?,
                // An agent that finishes on its last call has finished.
                Order::Ask(_) if turn.checks.is_some() && self.has_no_call_left() => {
                    self.log(turn, "unchecked", "no call is left".into(), None);
                }
                Order::Ask(question) => {
                    let reply = self.consult(turn, question)?;
                    orders.extend(
                        self.policies[turn.policy]
                            .policy
                            .hear(Heard::Reply(without_thinking(&reply))),
                    );
                }
                Order::ReadDevice => {
                    let mut of_device = turn
                        .checks
                        .into_iter()
                        .flatten()
                        .filter(|checked| checked.check.reads_device());
                    orders.extend(self.policies[turn.policy].policy.hear(Heard::DeviceIsReady(
                        of_device.all(|checked| checked.passed),
                    )));
                }
            }
        }
        Ok(effect)
    }

    fn log(&mut self, turn: Turning<'_>, kind: &str, detail: String, depth: Option<usize>) {
        let policy = self.policies[turn.policy].name;
        self.trial.interventions.push(Intervention {
            step: turn.step,
            on_action: turn.checks.is_some(),
            policy,
            kind: kind.into(),
            detail,
            depth,
        });
    }

    fn restore(&mut self, turn: Turning<'_>, step: usize, depth: usize) -> Result<(), End> {
        let is_whole = self.device.restore(&self.checkpoints[step])?;
        self.seen = Observation::take(self.device, self.episode.arm)?;
        self.device.take_notices();
        self.log(
            turn,
            "rollback",
            format!("to the start of step {}", step + 1),
            Some(depth),
        );
        if !is_whole || self.seen.signature != self.trial.steps[step].signature {
            self.log(
                turn,
                "restore_differs",
                "the screen or its storage is not as it was".into(),
                None,
            );
            self.notes.push(prompts::NOT_AS_IT_WAS.into());
        }
        Ok(())
    }

    fn consult(&mut self, turn: Turning<'_>, question: Question) -> Result<String, End> {
        let (episode, now) = (self.episode, &self.seen.sight);
        let user = |text: String, image| Turn::User {
            results: Vec::new(),
            text,
            image,
        };
        let first = self
            .history
            .sights
            .first()
            .filter(|_| question.with_first_screen);
        // Some APIs want the two sides to take turns.
        let opening = first.map(|first| {
            [
                user(first.text.clone(), first.image.clone()),
                Turn::Assistant {
                    text: "...".into(),
                    raw: None,
                },
            ]
        });
        let parts = [question.text]
            .into_iter()
            .chain(self.notes.clone())
            .chain([
                now.text.clone(),
                prompts::task(&episode.task.definition, episode.rules),
            ]);
        let sent_text = parts.collect::<Vec<_>>().join("\n\n");
        let request = Request {
            system: Some(question.system.into()),
            turns: opening
                .into_iter()
                .flatten()
                .chain([user(sent_text.clone(), now.image.clone())])
                .collect(),
            tools: Vec::new(),
            grammar: Some(question.grammar),
            max_tokens: episode.arm.model.max_tokens(),
        };
        let (reply, policy) = (self.call(&request)?, self.policies[turn.policy].name);
        let text = reply.text.clone();
        self.trial.consults.push(Consult {
            step: turn.step,
            policy,
            sent_text,
            reply,
        });
        Ok(text)
    }
}
