//! What is known of the model that a request names: what it sees, and how it points.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use optotype_base::error::Result;
use optotype_base::geom::Size;
use optotype_base::keywords;
use serde::Serialize;

use crate::api::request::{Picture, Request};
use crate::api::settings::{Detail, MediaResolution};
use crate::api::vendors;
use crate::api::wire::Api;
use crate::model::provider::{OwnPointing, ProviderRules, Rule, Server};
use crate::model::spec::ModelSpec;
use crate::stack::clicks::Sight;
use crate::stack::pointing::{Convention, Order};

/// What `--provider-rule` takes for a model that sees each image as it is sent.
const NO_RULE: &str = "none";
const MOST_REMEMBERED: usize = 200;
/// A measured gain is this near to that of the resize which the agent undoes.
const SAME_GAIN: f64 = 0.002;

keywords! {
    pub enum UnitsFrom {
        Flag = "flag",
        Request = "request",
        Model = "model",
        Assumed = "assumed",
    }
}

/// The model as which the stand-in points in one image.
#[derive(Clone, Serialize)]
pub struct StoodFor {
    pub model: Option<String>,
    pub rule: Option<Rule>,
    /// By `--provider-rule`, and not by the model's name.
    pub is_rule_chosen: bool,
    /// From `--providers`, and so not the provider's published one.
    pub is_rule_own: bool,
    pub sent: Size,
    /// `None` where no rule says.
    pub sees: Option<Size>,
    pub convention: Convention,
    pub order: Order,
    pub units_from: UnitsFrom,
    #[serde(skip)]
    rules: Rc<ProviderRules>,
}

impl StoodFor {
    /// A resize moves no point that is given as a share of the image.
    pub fn sight(&self) -> Sight {
        let in_pixels = self.convention == Convention::Pixels;
        let rule = self.rule.as_ref().filter(|_| in_pixels);
        Sight(rule.map(|rule| rule.resize))
    }

    /// For an unknown model, a rule whose resize an agent with this gain undoes, and its size.
    pub fn likely_rule(&self, gain: [f64; 2]) -> Option<(&str, Size)> {
        if self.rule.is_some() || self.is_rule_chosen || self.convention != Convention::Pixels {
            return None;
        }
        self.rules.rule.iter().find_map(|rule| {
            let sight = Sight(Some(rule.resize));
            let unit = sight.unit(Convention::Pixels, self.sent);
            let fits = (0..2).all(|axis| (gain[axis] / unit[axis] - 1.0).abs() < SAME_GAIN);
            let is_in_pixels = || self.rules.pointing(None, Some(rule)).is_none();
            (fits && is_in_pixels()).then(|| (rule.name.as_str(), sight.of(self.sent)))
        })
    }
}

/// A model's name, and an image's settings.
type Asked = (Option<String>, Option<Detail>, Option<MediaResolution>);

#[derive(Clone)]
struct Known {
    rule: Option<Rule>,
    pointing: Option<OwnPointing>,
}

#[derive(Clone)]
pub struct NamedModels {
    rules: Rc<ProviderRules>,
    /// What the user has said of every request's model.
    chosen: Option<Known>,
    /// Finding a rule is slow.
    found: Rc<RefCell<BTreeMap<Asked, Known>>>,
}

impl NamedModels {
    pub fn new(rules: ProviderRules, chosen: Option<&str>) -> Result<Self> {
        let choose = |name: &str| -> Result<Known> {
            let has_rule = !name.eq_ignore_ascii_case(NO_RULE);
            let rule = has_rule.then(|| rules.named(name)).transpose()?;
            let pointing = rules.pointing(None, rule.as_ref()).cloned();
            Ok(Known { rule, pointing })
        };
        Ok(Self {
            chosen: chosen.map(choose).transpose()?,
            rules: rules.into(),
            found: Rc::default(),
        })
    }

    pub fn rule_for(&self, request: &Request, picture: &Picture) -> Option<Rule> {
        self.known(request, picture).rule
    }

    /// With `--provider-rule none`, nothing is taken from the model's name.
    pub fn server_for(&self, api: Api, request: &Request) -> Option<Server> {
        let plain = Picture::default();
        let rule = self.rule_for(request, request.pictures.last().unwrap_or(&plain));
        let is_unknown = self.chosen.is_some() && rule.is_none();
        let model = request.model.as_deref().filter(|_| !is_unknown);
        let server = self.rules.server(model, rule.as_ref(), Some(api.name));
        server.cloned()
    }

    /// As the model points when it is not told how. `sent` is the size of the latest image.
    pub fn stand_for(&self, request: &Request, sent: Size) -> StoodFor {
        let plain = Picture::default();
        let picture = request.pictures.last().unwrap_or(&plain);
        let Known { rule, pointing } = self.known(request, picture);
        let (convention, order, units_from) = match pointing {
            Some(own) => (own.convention, own.order, UnitsFrom::Model),
            None => (Convention::Pixels, Order::Xy, UnitsFrom::Assumed),
        };
        StoodFor {
            model: request.model.clone(),
            is_rule_chosen: self.chosen.is_some(),
            is_rule_own: rule.as_ref().is_some_and(|it| self.rules.is_users(it)),
            sent,
            sees: rule.as_ref().and_then(|rule| rule.predict(sent).delivered),
            rule,
            convention,
            order,
            units_from,
            rules: Rc::clone(&self.rules),
        }
    }

    fn known(&self, request: &Request, picture: &Picture) -> Known {
        let Some(chosen) = self.chosen.clone() else {
            return self.by_name(request, picture);
        };
        // A user's own rule describes a server, and leaves the model its units.
        let is_own = chosen
            .rule
            .as_ref()
            .is_some_and(|it| self.rules.is_users(it));
        let by_name = || is_own.then(|| self.by_name(request, picture).pointing)?;
        let pointing = chosen.pointing.or_else(by_name);
        Known { pointing, ..chosen }
    }

    fn by_name(&self, request: &Request, picture: &Picture) -> Known {
        let mut found = self.found.borrow_mut();
        if found.len() >= MOST_REMEMBERED {
            found.clear();
        }
        let asked = (
            request.model.clone(),
            picture.detail,
            picture.media_resolution,
        );
        let look_up = || {
            let model = request.model.as_deref();
            let rule = model.and_then(|model| self.rule_by_name(model, picture));
            let pointing = self.rules.pointing(model, rule.as_ref()).cloned();
            Known { rule, pointing }
        };
        found.entry(asked).or_insert_with(look_up).clone()
    }

    /// A request names its model without a vendor, so each is tried.
    fn rule_by_name(&self, model: &str, picture: &Picture) -> Option<Rule> {
        let mut vendors = Vec::from_iter(vendors::hosted().map(|(vendor, _)| vendor.name));
        vendors.sort_unstable();
        vendors.into_iter().find_map(|vendor| {
            let spec = ModelSpec {
                detail: picture.detail,
                media_resolution: picture.media_resolution,
                ..ModelSpec::named(format!("{vendor}/{model}").parse().ok()?)
            };
            self.rules.for_model(&spec).ok()?
        })
    }
}
