//! Strength, which proves nothing alone but is worth a question when the name is suspect too.

use super::association::Association;
use super::case::Case;
use super::trace::{Kind, Trace};
use crate::audit::{Finding, Severity, Topic};
use crate::wording;

/// A suspect name counts only on one of this many strongest predictors.
const LEADERS: usize = 3;

/// `open` are the predictors that no rule has caught, strongest first.
pub fn named(case: &Case, open: &[usize], associations: &[Association]) -> Vec<(usize, Trace)> {
    let target = &case.target().name;
    let suspicion = |index: usize| {
        let name = &case.names[index];
        if case.is_past_target(index) {
            None
        } else if name.is_built_on(&case.target_name) || name.shares_stem(&case.target_name) {
            Some(format!("its name is built on `{target}`"))
        } else if name.follows_outcome(&case.target_name) {
            Some("its name suggests something recorded after the outcome".into())
        } else {
            // How long a case lasted is known only once it has ended, one way or another.
            let status = !case.sampled.levels.ordered || case.sampled.levels.n_levels() <= 3;
            (status && name.measures_duration())
                .then(|| "its name suggests a follow-up time, which ends with the outcome".into())
        }
    };
    let suspects = open
        .iter()
        .enumerate()
        .filter_map(|(place, &index)| Some((place, index, suspicion(index)?)));
    let suspects: Vec<_> = suspects.collect();
    let best = open.first().map_or(0.0, |&index| associations[index].value);
    let trace = |(place, index, suspicion): &(usize, usize, String)| {
        let Association { value, method, surprise, .. } = associations[*index];
        let leads =
            *place < LEADERS && value >= 0.8 * best && value >= case.thresholds.hint_association;
        let unusual = leads || value >= 0.85 * case.thresholds.strong_association;
        let rank = if *place == 0 { "the strongest predictor left" } else { "a strong predictor" };
        let (name, method) = (case.name(*index), method.label());
        let evidence = format!("`{name}` is {rank} ({method} {value:.2}), and {suspicion}.");
        (unusual && case.convinces(surprise, suspects.len()))
            .then(|| (*index, Trace::hint(Kind::Name, surprise, evidence)))
    };
    suspects.iter().filter_map(trace).collect()
}

pub fn strong(case: &Case, open: &[usize], associations: &[Association]) -> Option<Finding> {
    let is_strong = |index: &&usize| {
        let Association { value, surprise, .. } = associations[**index];
        value >= case.thresholds.strong_association && case.convinces(surprise, associations.len())
    };
    let strong: Vec<usize> = open.iter().filter(is_strong).copied().collect();
    let scored =
        |&index: &usize| format!("`{}` ({:.3})", case.name(index), associations[index].value);
    let message = format!(
        "`{}` is very closely associated with {}. No sign of derivation was found, and strength \
         alone is no leak, so nothing needs doing if the values are known at prediction time.",
        case.target().name,
        wording::listed(&strong.iter().map(scored).collect::<Vec<_>>(), 6)
    );
    let title = "Very strong predictors";
    let finding = Finding::new(Severity::Info, Topic::Leakage, "strong_predictor", title, message);
    (!strong.is_empty()).then(|| finding.about(strong.iter().map(|&index| case.name(index))))
}
