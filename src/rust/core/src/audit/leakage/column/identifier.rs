//! An identifier or row number that predicts the target, because rows were sorted or collected by
//! outcome.

use super::Predictor;
use crate::audit::leakage::analysis::Analysis;
use crate::audit::leakage::association::Association;
use crate::audit::leakage::evidence::{Evidence, IDENTIFIER};
use crate::audit::leakage::pair::{Pair, RankedTarget};
use crate::data::frame::Column;

const CLOCK_ASSOCIATION: f64 = 0.99;

pub fn evidence(analysis: &Analysis, predictor: &Predictor) -> Option<Evidence> {
    let Predictor { pair, thresholds, .. } = predictor;
    if !predictor.is_identifier || analysis.table.input.row_order_meaningful {
        return None;
    }
    let (name, target) = (pair.x.name(), pair.y.name());
    let trend = if pair.x.ordered { predictor.association } else { Association::in_order(pair) };
    let seen = format!("{} {:.2}", trend.method, trend.value);
    let text = format!(
        "`{name}` looks like an identifier or row number, yet its order predicts `{target}` \
         ({seen}). The rows may have been sorted or collected by outcome, which new rows will \
         not be."
    );
    (trend.value >= thresholds.identifier_association && !follows_time(analysis, pair.x.column))
        .then(|| Evidence::hint(IDENTIFIER, trend.surprisal, text))
}

/// Whether the column rises with a date, which makes it a clock and its trend a real one.
fn follows_time(analysis: &Analysis, column: &Column) -> bool {
    let dates = analysis.table.columns.iter().filter(|it| it.holds_dates()).map(|it| it.column);
    let rows = column.present(analysis.sampled.rows.to_vec());
    let counter = RankedTarget::ordered(column, &rows);
    let follows = |clock| Association::in_order(&Pair::new(clock, &counter)).value;
    analysis.table.input.time.iter().chain(dates).any(|clock| follows(clock) >= CLOCK_ASSOCIATION)
}
