//! Asks whether the columns that a score rests on are known at prediction time.
//!
//! A leak that no rule can prove still has to carry skill to do harm. So the unanswered column with
//! the greatest permutation importance is asked about, until the answered columns do about as well
//! alone, or the leading ones are all confirmed and no few others matter. Only the answers are
//! needed to tell how far that has come.

use std::collections::HashMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::quick_model::{QuickModel, RowLosses, folds, sample_rows};
use crate::audit::{Finding, Severity, Topic};
use crate::metric::Metric;
use crate::runtime::seed::Seed;
use crate::split::Dataset;
use crate::{Context, Result, wording};

const SAMPLE_ROWS: usize = 1500;
const FOLDS: usize = 3;
/// Columns matter if the loss with them is under this share of the loss without them.
const LOSS_RATIO: f64 = 0.88;
/// And if the difference is this many standard errors. One extreme row can hold it near 1.
const STANDARD_ERRORS: f64 = 0.5;
/// Below this share of the baseline's loss, a difference is rounding or the penalty's.
const NEGLIGIBLE: f64 = 1e-9;
/// Until this many confirmed columns outrank it, the leading column is asked about however the skill
/// is spread. With just so many, it must matter together with the next [`FEW`]; with more, alone
/// or with its stand-ins.
const PATIENCE: usize = 3;
const FEW: usize = 2;
const LARGEST_GROUP: usize = 4;
/// Columns stand in for one another if the loss rises this many times more without the last too.
const STAND_IN_FACTOR: f64 = 3.0;
/// Further questions wait until these are answered.
const MOST_QUESTIONS: usize = 12;

#[derive(Deserialize)]
pub struct Request {
    /// The columns whose availability is declared.
    answered: Vec<String>,
    findings: Vec<Finding>,
    metric: Metric,
    seed: Seed,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Question {
    pub(super) predictor: String,
    pub(super) reason: String,
    pub(super) metric: String,
    /// The quick model's score; `NaN` if the rows allow no folds.
    pub(super) with: f64,
    /// Without the predictor and its stand-ins.
    pub(super) without: f64,
    #[serde(default)]
    stand_ins: Vec<String>,
}

/// Most urgent first. They are those that would come up if each answer were "available", so giving
/// that answer to all of a list shorter than [`MOST_QUESTIONS`] leaves none.
pub fn questions(data: &Dataset, request: &Request, context: &Context) -> Result<Vec<Question>> {
    let names: Vec<&str> = data.predictors.columns.iter().map(|column| &*column.name).collect();
    let leakage = || request.findings.iter().filter(|finding| finding.topic == Topic::Leakage);
    let waived = leakage().filter(|finding| finding.waived).flat_map(|finding| &finding.predictors);
    let settled: Vec<&str> = request.answered.iter().chain(waived).map(String::as_str).collect();
    let open: Vec<usize> = (0..names.len()).filter(|&at| !settled.contains(&names[at])).collect();
    if open.is_empty() {
        return Ok(Vec::new());
    }
    let seed = request.seed.child("questions", 0);
    let sample = data.take(&sample_rows(&data.target, SAMPLE_ROWS, seed));
    let Some(splits) = folds(&sample.target, &sample.structure, FOLDS, seed)? else {
        let asked = open.iter().take(MOST_QUESTIONS);
        return Ok(asked.map(|&at| unmeasured(names[at], request.metric)).collect());
    };
    let model = QuickModel::new(&sample, &splits, seed);
    let full = Rc::new(model.explain(&Vec::from_iter(0..names.len()), context)?);
    let least_rise = NEGLIGIBLE * model.baseline().loss();
    let (metric, known, asked) = (request.metric, [(Vec::new(), full.clone())].into(), Vec::new());
    let mut search = Search { model, names, full, least_rise, metric, open, known, asked, context };

    // Strength and weak signs are no question where the answered columns do as well alone.
    let rests_on_open = search.without(&search.open.clone()).map(|rest| search.matters(&rest))?;
    let is_sign = |finding: &&Finding| {
        let is_weak = matches!(&*finding.code, "strong_predictor" | "weak_sign");
        finding.severity == Severity::Info && (rests_on_open || !is_weak)
    };
    let signs: Vec<&Finding> = leakage().filter(is_sign).collect();
    search.ask_about_skill()?;
    search.ask_about_signs(&signs)?;
    search.ask_about_skill()?;
    Ok(search.asked)
}

fn unmeasured(name: &str, metric: Metric) -> Question {
    Question {
        predictor: name.into(),
        reason: "There are too few rows, groups or times to tell what the score rests on.".into(),
        metric: metric.name.into(),
        with: f64::NAN,
        without: f64::NAN,
        stand_ins: Vec::new(),
    }
}

struct Search<'a> {
    model: QuickModel<'a>,
    names: Vec<&'a str>,
    full: Rc<RowLosses>,
    least_rise: f64,
    metric: Metric,
    /// The columns that are neither answered nor asked about.
    open: Vec<usize>,
    /// By the columns left out, ascending.
    known: HashMap<Vec<usize>, Rc<RowLosses>>,
    asked: Vec<Question>,
    context: &'a Context,
}

impl Search<'_> {
    fn ask_about_skill(&mut self) -> Result<()> {
        while !self.open.is_empty() && self.asked.len() < MOST_QUESTIONS {
            let answered_alone = self.without(&self.open.clone())?;
            if !self.matters(&answered_alone) {
                break;
            }
            let group = self.leading_group(self.rise(&answered_alone))?;
            if group.len() == 1 && !self.leader_is_worth_asking()? {
                break;
            }
            let without = self.without(&group)?;
            for &column in &group {
                let others = group.iter().filter(|&&other| other != column);
                let others: Vec<String> = others.map(|&other| self.names[other].into()).collect();
                let reason = if !others.is_empty() {
                    let others = wording::names(&others);
                    format!("It can stand in for {others}, so they are left out together.")
                } else if self.matters(&without) {
                    "The score rests on it.".into()
                } else {
                    "The score rests on several columns together, and it is one of the main ones."
                        .into()
                };
                self.ask(column, reason, &without, others);
            }
        }
        Ok(())
    }

    fn ask_about_signs(&mut self, signs: &[&Finding]) -> Result<()> {
        for sign in signs {
            for question in self.asked.iter_mut().filter(|_| sign.predictors.len() == 1) {
                if sign.predictors[0] == question.predictor && sign.code != "strong_predictor" {
                    question.reason = format!("{} {}", question.reason, sign.message);
                }
            }
            for name in &sign.predictors {
                let column = self.open.iter().copied().find(|&at| self.names[at] == name);
                if let Some(column) = column.filter(|_| self.asked.len() < MOST_QUESTIONS) {
                    let without = self.without(&[column])?;
                    let reason = match &*sign.code {
                        "strong_predictor" => "It is very closely associated with the target.",
                        _ => &sign.message,
                    };
                    self.ask(column, reason.into(), &without, Vec::new());
                }
            }
        }
        Ok(())
    }

    fn ask(&mut self, column: usize, reason: String, rest: &RowLosses, stand_ins: Vec<String>) {
        let [with, without] = [&*self.full, rest].map(|of| self.model.score(of, self.metric));
        let predictor = self.names[column].into();
        let metric = self.metric.name.into();
        self.asked.push(Question { predictor, reason, metric, with, without, stand_ins });
        self.open.retain(|&other| other != column);
    }

    fn leader_is_worth_asking(&mut self) -> Result<bool> {
        let importance = &self.full.importance;
        let leading = self.open.iter().map(|&at| importance[at]).fold(f64::MIN, f64::max);
        let outranks = |at: &usize| importance[*at] >= leading && !self.open.contains(at);
        let n_companions = match (0..self.names.len()).filter(outranks).count() {
            ..PATIENCE => return Ok(true),
            PATIENCE => FEW,
            _ => 0,
        };
        let mut removed = Vec::new();
        while removed.len() <= n_companions && removed.len() < self.open.len() {
            let rest = self.remove_next(&mut removed)?;
            if self.matters(&rest) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The leading open column and its stand-ins. `greatest_rise` is that without any open column.
    fn leading_group(&mut self, greatest_rise: f64) -> Result<Vec<usize>> {
        let (mut removed, mut size) = (Vec::new(), 1);
        let mut rise = self.remove_next(&mut removed).map(|rest| self.rise(&rest))?;
        while removed.len() < LARGEST_GROUP.min(self.open.len())
            && STAND_IN_FACTOR * rise < greatest_rise
        {
            let rest = self.remove_next(&mut removed)?;
            if self.matters(&rest) && self.rise(&rest) > STAND_IN_FACTOR * rise {
                size = removed.len();
            }
            rise = rise.max(self.rise(&rest));
        }
        removed.truncate(size);
        Ok(removed)
    }

    /// Adds the open column that is most important once those are `removed`, and assesses the rest.
    fn remove_next(&mut self, removed: &mut Vec<usize>) -> Result<Rc<RowLosses>> {
        let importance = &self.without(removed)?.importance;
        let left = self.open.iter().copied().filter(|column| !removed.contains(column));
        removed.extend(left.min_by(|&a, &b| importance[b].total_cmp(&importance[a])));
        self.without(removed)
    }

    fn without(&mut self, removed: &[usize]) -> Result<Rc<RowLosses>> {
        let mut removed = removed.to_vec();
        removed.sort_unstable();
        if let Some(known) = self.known.get(&removed) {
            return Ok(known.clone());
        }
        let kept = (0..self.names.len()).filter(|column| removed.binary_search(column).is_err());
        let assessment = Rc::new(self.model.explain(&Vec::from_iter(kept), self.context)?);
        self.known.insert(removed, assessment.clone());
        Ok(assessment)
    }

    fn rise(&self, rest: &RowLosses) -> f64 {
        rest.loss() - self.full.loss()
    }

    /// Whether the columns that `rest` lacks matter.
    fn matters(&self, rest: &RowLosses) -> bool {
        self.full.loss() < LOSS_RATIO * rest.loss()
            && rest.is_worse(&self.full, self.least_rise, STANDARD_ERRORS, None)
    }
}
