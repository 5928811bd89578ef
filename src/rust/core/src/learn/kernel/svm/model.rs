//! A fitted support vector machine.

use serde::{Deserialize, Serialize};

use super::decision::DecisionFunctions;
use super::probability::{Coupling, Sigmoid, pairs};
use super::settings::MAX_CLASSES;
use crate::data::features::{FeatureKind, Features};
use crate::data::frame::all_finite;
use crate::data::target::Predictions;
use crate::learn::Model;
use crate::learn::blocks::predict_blocks;
use crate::learn::kernel::candidates::MAX_CELLS;
use crate::learn::kernel::expansion::BLOCK;
use crate::learn::kernel::scaling::{InputScaling, TargetScaling};
use crate::numeric::matrix::{array, array_mut};
use crate::store::payload::require;
use crate::wording;
use crate::{Context, Result, fail};

/// How one candidate's decision values become predictions.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Link {
    Number(TargetScaling),
    /// One machine and one sigmoid for each pair of the classes `present` in training.
    Classes {
        n_classes: usize,
        present: Vec<u32>,
        sigmoids: Vec<Sigmoid>,
    },
}

impl Link {
    fn n_machines(&self) -> usize {
        match self {
            Self::Number(_) => 1,
            Self::Classes { sigmoids, .. } => sigmoids.len(),
        }
    }

    fn width(&self) -> usize {
        match self {
            Self::Number(_) => 1,
            Self::Classes { n_classes, .. } => *n_classes,
        }
    }

    /// Both tables have `n` rows, and `out` starts as zeros.
    fn apply(&self, n: usize, decisions: &[f64], out: &mut [f64]) {
        match self {
            Self::Number(scale) => {
                out.copy_from_slice(decisions);
                scale.restore(out);
            }
            Self::Classes { present, sigmoids, .. } => {
                let mut coupling = Coupling::new(present.len());
                let mut out = array_mut(out, n);
                for (row, decisions) in array(decisions, n).outer_iter().enumerate() {
                    let machines = sigmoids.iter().zip(decisions);
                    let shares = coupling.couple(machines.map(|(link, f)| link.probability(*f)));
                    for (&class, &share) in present.iter().zip(shares) {
                        out[[row, class as usize]] = share;
                    }
                }
            }
        }
    }

    fn is_valid(&self) -> bool {
        match self {
            Self::Number(scale) => scale.is_valid(),
            Self::Classes { n_classes, present, sigmoids } => {
                (1..=MAX_CLASSES).contains(&present.len())
                    && present.is_sorted_by(|a, b| a < b)
                    && present.iter().all(|&class| (class as usize) < *n_classes)
                    && sigmoids.len() == pairs(present.len()).count()
                    && sigmoids.iter().all(|fit| all_finite(&[fit.slope, fit.intercept]))
            }
        }
    }
}

/// The machines of candidates that share a kernel, one candidate after another. A stored model
/// has one candidate.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SvmModel {
    pub inputs: InputScaling,
    pub machines: DecisionFunctions,
    pub links: Vec<Link>,
}

impl Model for SvmModel {
    /// The candidates' predictions, side by side.
    fn predict(&self, features: &Features, context: &Context) -> Result<Predictions> {
        let (width, count) = (self.links[0].width(), self.links[0].n_machines());
        predict_blocks(features.n_rows(), width * self.links.len(), BLOCK, context, |rows| {
            let n = rows.len();
            let decisions = self.machines.decide(&self.inputs.apply(features, rows), context)?;
            let mut values = vec![0.0; n * width * self.links.len()];
            for (index, out) in values.chunks_mut(n * width).enumerate() {
                self.links[index].apply(n, &decisions[index * count * n..][..count * n], out);
            }
            Ok(values)
        })
    }

    fn validate(&self, kinds: &[FeatureKind], width: usize) -> Result<()> {
        let Self { inputs, machines, links } = self;
        let fits = |link: &Link| {
            link.is_valid()
                && link.width() == width
                && machines.is_valid(inputs.width(), link.n_machines())
        };
        require(inputs.is_valid(kinds.len()) && links.len() == 1 && fits(&links[0]))
    }

    /// One column per pair of classes, in the order (0, 1), (0, 2), ..., (1, 2), ...; positive for
    /// the later class. A class that training lacked loses by the margin, 1, to any that it had.
    fn decision_values(&self, features: &Features, context: &Context) -> Result<Predictions> {
        let Self { inputs, machines, links } = self;
        let Link::Classes { n_classes, present, .. } = &links[0] else {
            fail!(BadInput, "Only a classifying `learner_svm()` has decision values.");
        };
        let width = n_classes * (n_classes - 1) / 2;
        if width > 1 && width.saturating_mul(features.n_rows()) > MAX_CELLS {
            let most = wording::count(MAX_CELLS);
            fail!(
                TooLarge,
                "That would be over {most} decision values. Predict fewer rows at once."
            );
        }
        let is_present = |class: usize| present.binary_search(&(class as u32)).is_ok();
        predict_blocks(features.n_rows(), width, BLOCK, context, |rows| {
            let n = rows.len();
            let decisions = machines.decide(&inputs.apply(features, rows), context)?;
            let mut columns = decisions.chunks(n);
            let mut values = Vec::with_capacity(n * width);
            for (a, b) in pairs(*n_classes) {
                match (is_present(a), is_present(b)) {
                    (true, true) => values.extend(columns.next().unwrap_or_default()),
                    (a, b) => values.extend(std::iter::repeat_n(f64::from(b) - f64::from(a), n)),
                }
            }
            Ok(values)
        })
    }
}
