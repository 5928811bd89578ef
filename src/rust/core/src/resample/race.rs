//! Racing (Maron and Moore, 1994): candidates are tried on two splits, and those that are clearly
//! beaten are not fitted on the rest. A time budget drops more, and may limit the training rows.

use super::plan::{Candidate, Scope};
use super::planner::{Pending, Planner, all_ok, all_ready};
use super::scorer::pooled_sums;
use crate::learn::registry::NativeLearner::{Boost, Forest, Gp, Svm};
use crate::metric::{BlockSums, beats_baseline};

const PILOT_SPLITS: usize = 2;

/// A longer table's pilot trains on a sample of this size.
const MOST_PILOT_ROWS: usize = 20_000;

/// Under a budget the pilot is smaller still: so many rows for each second, and at least so many.
const PILOT_ROWS_A_SECOND: f64 = 300.0;
const FEWEST_PILOT_ROWS: usize = 300;

/// Every sample is large enough to expect this many rows of the rarest class.
const FEWEST_OF_A_CLASS: usize = 20;

/// On a sample, a model is dropped whole if its score is this share behind the best model's.
const HOPELESS: f64 = 0.1;

/// The final fit, in fits on a split.
const REFIT: f64 = 2.0;

const BEATEN: &str = "clearly beaten in a trial on two folds";
const OVER_BUDGET: &str = "too slow for the time budget";

struct Entrant<'a> {
    single: &'a Candidate,
    model: usize,
    sums: BlockSums,
    score: f64,
    /// For one fit of the pilot.
    seconds: f64,
}

impl<'a> Planner<'a> {
    /// Sets what the planner leaves out from here on.
    pub(super) fn race(&mut self, rivals: &'a [Candidate]) -> Pending<()> {
        let Some(race) = &self.study.plan.race else { return Ok(()) };
        let (n_train, _) = self.study.splits()?.sizes();
        let longest = n_train.iter().max().map_or(0, |&rows| rows as usize);
        let affordable = race.seconds.map(|seconds| (seconds * PILOT_ROWS_A_SECOND) as usize);
        let pilot_rows = affordable.unwrap_or(usize::MAX).clamp(FEWEST_PILOT_ROWS, MOST_PILOT_ROWS);
        let target = &self.study.data.target;
        let for_rare_class =
            FEWEST_OF_A_CLASS * target.width() * target.n_rows() / target.informative_rows().max(1);
        let pilot_rows = pilot_rows.max(for_rare_class);
        let sample = (longest > pilot_rows).then_some(pilot_rows);
        // Under time, the last splits are the most like the future.
        let splits = n_train.len().saturating_sub(PILOT_SPLITS)..n_train.len();
        let pilot: Vec<Scope> = splits.map(|split| Scope::outer(split).limited(sample)).collect();
        let metric = self.study.plan.metric;
        let enter = |(model, single)| {
            let keep = sample.is_none();
            let splits = all_ok(pilot.iter().map(|scope| self.assess(scope, single, keep)))?;
            let sums = pooled_sums(&splits);
            let score = sums.scores()[metric.position()];
            let seconds = splits.iter().map(|it| it.seconds).sum::<f64>() / splits.len() as f64;
            Ok(Entrant { single, model, sums, score, seconds })
        };
        // A candidate that failed or has no score stays, to be judged on all splits.
        let entered = all_ready(singles(rivals, &race.models).into_iter().map(enter))?.into_iter();
        let mut entrants = Vec::from_iter(entered.flatten().filter(|it| it.score.is_finite()));
        entrants.sort_by(|a, b| metric.gain(0.0, a.score).total_cmp(&metric.gain(0.0, b.score)));
        let is_beaten = |entrant: &Entrant| {
            let beats = |by: &Entrant| beats_baseline(&by.sums, &entrant.sums, metric, by.score);
            let best = &entrants[0];
            let is_hopeless = sample.is_some()
                && metric.gain(best.score, entrant.score) > HOPELESS * best.score.abs();
            entrants.iter().find(|each| each.model == entrant.model).is_some_and(beats)
                || (is_hopeless && entrant.is_costly() && beats(best))
        };
        // Models can have a candidate in common, which stays if any of them needs it.
        let (mut left, mut spent) = (Vec::new(), 0.0);
        for (at, entrant) in entrants.iter().enumerate() {
            let is_same = |other: &&Entrant| other.single == entrant.single;
            if entrants[..at].iter().any(|other| is_same(&other)) {
                continue;
            }
            spent += entrant.seconds * pilot.len() as f64;
            if entrants.iter().filter(is_same).all(is_beaten) {
                self.dropped.push((entrant.single, BEATEN));
            } else {
                left.push(entrant);
            }
        }

        if let (Some(seconds), Some(best)) = (race.seconds, left.first().copied()) {
            let threads = rayon::current_num_threads().min(n_train.len()) as f64;
            let n_fits = n_train.len() as f64 + REFIT;
            let mut budget = (seconds * threads - spent) / n_fits;
            // The best candidate always runs, on fewer rows if need be.
            let (tried, whole) = (longest.min(pilot_rows) as f64, longest as f64);
            let growth =
                (budget / best.seconds).max(1.0).powf(1.0 / best.exponent()).min(whole / tried);
            self.most_rows = (growth < whole / tried).then_some((growth * tried) as usize);
            // Each model's best comes before any model's second best.
            let is_ahead = |a: &Entrant, b: &Entrant| {
                a.model == b.model && metric.gain(a.score, b.score) > 0.0
            };
            left.sort_by_key(|entrant| {
                entrants.iter().filter(|each| is_ahead(each, entrant)).count()
            });
            for (at, entrant) in left.into_iter().enumerate() {
                let cost = entrant.seconds * growth.powf(entrant.exponent());
                if at == 0 || cost <= budget {
                    budget -= cost;
                } else {
                    self.dropped.push((entrant.single, OVER_BUDGET));
                }
            }
        }
        Ok(())
    }
}

impl Entrant<'_> {
    /// The power of the rows with which its time grows.
    fn exponent(&self) -> f64 {
        if matches!(self.single.native(), Some(Svm(_) | Gp(_))) { 2.5 } else { 1.1 }
    }

    /// Linear models cost too little to drop, and show what the others add.
    fn is_costly(&self) -> bool {
        matches!(self.single.native(), None | Some(Boost(_) | Forest(_) | Gp(_) | Svm(_)))
    }
}

/// The candidates that race, each with its model's number. A member of a stack that shares the
/// splits is a model of its own. Any other stack is refitted whole, so none of its members races.
fn singles<'a>(candidates: &'a [Candidate], models: &[usize]) -> Vec<(usize, &'a Candidate)> {
    let mut queue = Vec::from_iter(models.iter().map(|&model| Some(model)).zip(candidates));
    let (mut racing, mut exempt, mut at) = (Vec::new(), Vec::new(), 0);
    while let Some(&(model, candidate)) = queue.get(at) {
        match (candidate, model) {
            (Candidate::Single(_), Some(model)) => racing.push((model, candidate)),
            (Candidate::Single(_), None) => exempt.push(candidate),
            (Candidate::Stack(stack), _) => {
                for member in &stack.members {
                    let own =
                        model.filter(|_| stack.shares_splits).map(|_| models.len() + queue.len());
                    queue.extend(member.iter().map(|candidate| (own, candidate)));
                }
            }
        }
        at += 1;
    }
    racing.retain(|(_, single)| !exempt.contains(single));
    racing
}
