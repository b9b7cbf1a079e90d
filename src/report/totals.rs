//! The shape in which a sweep still asks for its totals; see [`Baselines::rank`].

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::ops::Deref;

use serde::Serialize;

use crate::results::{self, Baselines};
use crate::solve::Formula;
use crate::store::TrialRecord;

#[derive(Default)]
pub(crate) struct Field(Vec<(String, Vec<TrialRecord>)>);

impl Field {
    pub(crate) fn enter<'a>(&mut self, id: &str, records: impl Iterator<Item = &'a TrialRecord>) {
        self.0.push((id.into(), records.cloned().collect()));
    }
}

#[derive(Serialize)]
pub(crate) struct Totals(results::Totals);

impl Totals {
    pub(crate) fn of<'a>(
        id: &str,
        _: impl Iterator<Item = &'a TrialRecord>,
        field: &Field,
        formulas: &BTreeMap<String, Formula>,
    ) -> Vec<Self> {
        let settings: Vec<_> =
            field.0.iter().map(|(id, it)| (&**id, it.iter().collect())).collect();
        let ranked = Baselines::new(formulas.clone()).rank(&settings).into_iter().flatten();
        ranked.filter(|(at, _)| settings[*at].0 == id).map(|(_, totals)| Self(totals)).collect()
    }

    pub(crate) fn against(&self, other: &Self) -> Ordering {
        other.order(self)
    }
}

impl Deref for Totals {
    type Target = results::Totals;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}
