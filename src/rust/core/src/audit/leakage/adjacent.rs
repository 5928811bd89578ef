//! The name rule: a name built on the target's, with a near-deterministic association.

use super::association::Association;
use super::pair::Pair;
use super::ranking::strongest_first;
use super::report::Report;
use crate::Result;
use crate::audit::Topic;

/// Fewer pairs than this agree in rank too easily to mean anything.
const FEWEST_ROWS: usize = 5;
/// How far an association in the sample may fall short, and still be measured over all rows.
const SAMPLING_SLACK: f64 = 0.1;

/// `associations` gains the value over all rows for each predictor that came close in the sample.
pub fn report(associations: &mut [Association], report: &mut Report) -> Result<()> {
    let analysis = report.analysis;
    let mut caught = Vec::new();
    let threshold = analysis.thresholds.name_association;
    for (index, it) in analysis.profiles.iter().enumerate() {
        let hopeless = associations[index].value < threshold - SAMPLING_SLACK;
        if !hopeless && it.name.is_built_on(&analysis.table.target.name) {
            analysis.table.context.check()?;
            let pair = Pair::new(it.column, analysis.everything());
            associations[index] = Association::new(&pair);
            if associations[index].value >= threshold && pair.n_present() >= FEWEST_ROWS {
                caught.push(index);
            }
        }
    }
    let mut order = strongest_first(&analysis.table.input.predictors, associations);
    order.retain(|index| caught.contains(index));
    let scored = |&at: &usize| format!("{} ({:.3})", analysis.name(at), associations[at].value);
    let message = format!(
        "The target `{}` can be read off {}, whose names are built on its own and whose values \
         follow it almost exactly. Remove them before fitting.",
        analysis.target().name,
        order.iter().map(scored).collect::<Vec<_>>().join(", ")
    );
    let title = "Likely target-derived leakage detected";
    let finding = Topic::Leakage.block("target_adjacent_leakage", title, message);
    if !order.is_empty() {
        report.add(finding.about(analysis.names(&order)), &order);
    }
    Ok(())
}
