//! Where a run gains and loses: its tasks grouped by each feature, as `compare --by` groups them.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::results::{Grouping, Means, Pairing, TaskResults};
use crate::tasks::Features;

#[derive(Serialize)]
pub(super) struct Feature {
    name: String,
    groups: Vec<Group>,
}

#[derive(Serialize)]
struct Group {
    name: String,
    /// Indices into the view's tasks.
    tasks: Vec<usize>,
    gain: Option<f64>,
    /// For each side.
    means: Vec<Option<Means>>,
}

/// The features that divide the tasks into at least two groups. With a pairing, only the tasks that
/// both sides tried count, and the feature that best explains the gains and failures comes first.
pub(super) fn features(
    tasks: &[TaskResults],
    features: &[Features],
    pairing: Option<&Pairing>,
) -> Vec<Feature> {
    let places = (0..tasks.len()).filter(|&at| tasks[at].results.iter().all(|it| it.is_tried()));
    let listed: Vec<_> = places.clone().map(|at| (&*tasks[at].task.name, &features[at])).collect();
    let feature = |name: &String| {
        let (split, mut members) =
            (Grouping::by(name).split(&listed), BTreeMap::<_, Vec<_>>::new());
        for at in places.clone() {
            members.entry(split.group(&tasks[at].task.name)?).or_default().push(at);
        }
        if members.len() < 2 {
            return None;
        }
        let gains = pairing.map(|pairing| pairing.gains_by(&split)).unwrap_or_default();
        let group = |((_, name), members): ((usize, String), Vec<usize>)| {
            let results = |side: usize| {
                members.iter().map(move |&at| (&tasks[at].task, &tasks[at].results[side]))
            };
            let means = (0..tasks[0].results.len()).map(|side| Means::of(results(side))).collect();
            Group { gain: gains.get(&name).copied().flatten(), name, tasks: members, means }
        };
        let feature =
            Feature { name: name.clone(), groups: members.into_iter().map(group).collect() };
        Some((pairing.map_or(0.0, |pairing| pairing.explained_by(&split)), feature))
    };
    let names: BTreeSet<_> = listed.iter().flat_map(|(_, features)| features.keys()).collect();
    let mut all: Vec<_> = names.into_iter().filter_map(feature).collect();
    all.sort_by(|(one, _), (other, _)| other.total_cmp(one));
    all.into_iter().map(|(_, feature)| feature).collect()
}
