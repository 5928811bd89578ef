//! Columns that were computed from a reported column, or that it was computed from.

use super::analysis::Analysis;
use super::column::{Predictor, restates};
use super::evidence::{DERIVED, Evidence};
use super::pair::{Pair, RankedTarget};

/// The first leaks are compared with the strongest predictors that are left.
const MOST_LEAKS: usize = 10;
const MOST_PREDICTORS: usize = 100;

pub struct Link {
    pub index: usize,
    pub association: f64,
    /// If the predictor is a monotone function or a cut of the leak, or the other way round.
    pub evidence: Option<Evidence>,
}

/// One link for each of the `open` predictors and each of the `leaks`.
pub fn links(analysis: &Analysis, leaks: &[usize], open: &[usize]) -> Vec<Link> {
    let (mut links, tries) = (Vec::new(), leaks.len() * open.len());
    for leak in leaks.iter().take(MOST_LEAKS).map(|&leak| &analysis.columns()[leak]) {
        let rows = leak.present(analysis.sampled.rows.to_vec());
        let ranked = RankedTarget::new(leak, &rows);
        for &index in open.iter().take(MOST_PREDICTORS) {
            let pair = Pair::new(&analysis.columns()[index], &ranked);
            let predictor = Predictor::nameless(&pair, analysis.thresholds);
            let evidence = restates(&predictor)
                .filter(|it| analysis.is_significant(it.surprisal, tries))
                .filter(|_| !analysis.profiles[index].tells_time())
                .map(|it| {
                    let text = format!("`{}` was reported, and {}", leak.name, it.text);
                    Evidence::hint(DERIVED, it.surprisal, text)
                });

            links.push(Link { index, association: predictor.association.value, evidence });
        }
    }
    links
}
