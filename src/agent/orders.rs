//! Asks the policies for their orders, and carries those out.

use std::collections::VecDeque;

use super::executor::Effect;
use super::live_trial::{Ending, LiveTrial};
use super::policy::{Heard, Order, Past, Question};
use super::rows::trial::{Consult, Intervention, InterventionKind, Outcome};
use super::task::definition::Checked;
use super::tools::action::Action;
use crate::device::DialogRule;
use crate::reply::without_thinking;

/// Which policy is giving orders, and at what point of the trial.
#[derive(Clone, Copy)]
struct PolicyTurn<'a> {
    policy_index: usize,
    /// Counting from 1.
    step: usize,
    /// It answers the step's action. Otherwise it comes before the step's request.
    on_action: bool,
    /// Those of a `done` that is being decided on.
    checks: &'a [Checked],
}

impl LiveTrial<'_> {
    pub fn ask_policies_before_request(&mut self) -> Result<(), Ending> {
        for policy_index in 0..self.policies.len() {
            let past = Past {
                steps: &self.trial.steps,
                signature: &self.seen.signature,
            };
            let orders = self.policies[policy_index].policy.before_request(&past);
            let turn = PolicyTurn {
                policy_index,
                step: self.trial.steps.len() + 1,
                on_action: false,
                checks: &[],
            };
            self.obey(turn, orders)?;
        }
        Ok(())
    }

    /// What the model is told in place of the action being carried out, if a policy steps in.
    pub fn ask_policies_before_action(
        &mut self,
        action: &Action,
        checks: &[Checked],
    ) -> Result<Option<Effect>, Ending> {
        let step = self.trial.steps.len();
        for policy_index in 0..self.policies.len() {
            let past = Past {
                steps: &self.trial.steps[..step - 1],
                signature: &self.seen.signature,
            };
            let policy = &mut self.policies[policy_index].policy;
            let orders = policy.before_action(&past, action);
            let turn = PolicyTurn {
                policy_index,
                step,
                on_action: true,
                checks,
            };
            if let Some(effect) = self.obey(turn, orders)? {
                return Ok(Some(effect));
            }
        }
        Ok(None)
    }

    fn obey(&mut self, turn: PolicyTurn<'_>, orders: Vec<Order>) -> Result<Option<Effect>, Ending> {
        let mut orders = VecDeque::from(orders);
        let mut effect = None;
        while let Some(order) = orders.pop_front() {
            match order {
                Order::Log(kind, detail) => self.log(turn, kind, &detail, None),
                Order::Note(note) => self.notes.push(note),
                Order::Hide(steps) => self.policies[turn.policy_index].hidden_steps = steps,
                Order::Refuse(reason) => effect = Some(Effect::refused(reason)),
                Order::Answer(result) => effect = Some(Effect::done(result)),
                Order::GiveUp => return Err(Outcome::EndedEarly.into()),
                Order::Restore { step, depth } => self.restore(turn, step, depth)?,
                // An agent that finishes on its last call has finished.
                Order::Ask(_) if turn.on_action && !self.has_call_left() => {
                    self.log(turn, InterventionKind::Unchecked, "no call is left", None);
                }
                Order::Ask(question) => {
                    let reply = self.consult(turn, question)?;
                    orders.extend(self.tell(turn, Heard::Reply(without_thinking(&reply))));
                }
                Order::ReadDevice => {
                    let is_ready = device_checks_hold(turn.checks);
                    orders.extend(self.tell(turn, Heard::DeviceIsReady(is_ready)));
                }
            }
        }
        Ok(effect)
    }

    fn tell(&mut self, turn: PolicyTurn<'_>, heard: Heard<'_>) -> Vec<Order> {
        self.policies[turn.policy_index].policy.hear(heard)
    }

    fn log(
        &mut self,
        turn: PolicyTurn<'_>,
        kind: InterventionKind,
        detail: &str,
        depth: Option<usize>,
    ) {
        self.trial.interventions.push(Intervention {
            step: turn.step,
            on_action: turn.on_action,
            policy: self.policies[turn.policy_index].name,
            kind,
            detail: detail.into(),
            depth,
        });
    }

    fn restore(&mut self, turn: PolicyTurn<'_>, step: usize, depth: usize) -> Result<(), Ending> {
        self.device.meet_dialogs(DialogRule::Decline)?;
        let is_whole = self.device.restore(&self.checkpoints[step])?;
        self.device.meet_dialogs(DialogRule::LeaveOpen)?;
        self.look()?;
        self.device.take_notices();
        let detail = format!("to the start of step {}", step + 1);
        self.log(turn, InterventionKind::Rollback, &detail, Some(depth));
        if !is_whole || self.seen.signature != self.trial.steps[step].signature {
            let detail = "the screen or its storage is not as it was";
            self.log(turn, InterventionKind::RestoreDiffers, detail, None);
            let note = self.episode.wording().rollback.not_as_it_was;
            self.notes.push(note.into());
        }
        Ok(())
    }

    /// The text of the model's reply to a policy's question.
    fn consult(&mut self, turn: PolicyTurn<'_>, question: Question) -> Result<String, Ending> {
        let now = &self.seen.sight;
        let prompt = self.history.side_prompt(question, &self.notes, now);
        let reply = self.call(&prompt.request)?;
        let text = reply.text.clone();
        self.trial.consults.push(Consult {
            step: turn.step,
            policy: self.policies[turn.policy_index].name,
            sent_text: prompt.new_text,
            reply,
        });
        Ok(text)
    }
}

fn device_checks_hold(checks: &[Checked]) -> bool {
    checks
        .iter()
        .filter(|checked| checked.check.reads_device())
        .all(|checked| checked.passed)
}
