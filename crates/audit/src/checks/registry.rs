//! Each check's file says what it has with `register!`, so there is no list to keep.

use std::sync::LazyLock;

use futures_util::future::LocalBoxFuture;
use reflexion_core::rules::{self, Rule};

use super::{Again, Followed, Judgement, Opinion};
use crate::observation::Observation;
use crate::site::Site;

macro_rules! register {
    (on_page: $check:ident) => {
        register!(@part OnPage($check));
    };
    (on_address: $check:ident) => {
        register!(@part OnAddress($check));
    };
    (second_angle: $angle:ident, of: $($rule:ident),+) => {
        register!(@part SecondAngle(&[$(&$rule),+], |again| Box::pin($angle(again))));
    };
    (@part $kind:ident $with:tt) => {
        inventory::submit!(crate::checks::registry::Registered {
            at: (module_path!(), line!()),
            part: crate::checks::registry::Part::$kind $with,
        });
    };
}

pub enum Part {
    /// Judges a page, or the use of a control.
    OnPage(fn(&Site, &Observation, &mut Judgement)),
    /// Judges the answer to a plain request.
    OnAddress(fn(&Site, &Followed, &mut Judgement)),
    /// Gives `None` where the angle could not be taken, which leaves the finding partial.
    SecondAngle(&'static [&'static Rule], for<'a> fn(Again<'a>) -> LocalBoxFuture<'a, Option<Opinion>>),
}

pub struct Registered {
    /// Gives an order that does not depend on the linker.
    pub at: (&'static str, u32),
    pub part: Part,
}

inventory::collect!(Registered);

static PARTS: LazyLock<Vec<&'static Part>> = LazyLock::new(|| {
    let mut all: Vec<_> = inventory::iter::<Registered>().collect();
    all.sort_by_key(|registered| registered.at);
    all.into_iter().map(|registered| &registered.part).collect()
});

pub fn judge_page(site: &Site, seen: &Observation) -> Judgement {
    let mut judgement = Judgement::default();
    for part in PARTS.iter() {
        if let Part::OnPage(check) = part {
            check(site, seen, &mut judgement);
        }
    }
    judgement
}

pub fn judge_address(site: &Site, followed: &Followed) -> Judgement {
    let mut judgement = Judgement::default();
    for part in PARTS.iter() {
        if let Part::OnAddress(check) = part {
            check(site, followed, &mut judgement);
        }
    }
    judgement
}

pub async fn take_second_angle(again: Again<'_>) -> Option<Opinion> {
    let rule = rules::find(&again.claim.fault.rule)?;
    let take = PARTS.iter().find_map(|part| match part {
        Part::SecondAngle(of, take) if of.contains(&rule) => Some(take),
        _ => None,
    })?;
    take(again).await
}
