//! The one verdict on a score, from findings, open questions, dependence, waivers and looks.

use serde::{Deserialize, Serialize};

use super::questions::Question;
use crate::audit::{Finding, Policy, Severity, Topic};
use crate::wording;

/// Warnings about the split that flatter a score until the user declares what they ask for.
const UNDECLARED: [&str; 2] = ["undeclared_group", "undeclared_time"];
/// One that may, and so leaves a question open.
const NEAR_COPIES: &str = "near_duplicates";
const QUESTION: &str = "availability_question";

/// What a reason does to the verdict. The gravest sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// There is evidence that the score flatters.
    Provisional,
    /// There is none, but a question is open.
    Unconfirmed,
    /// The user has accepted it.
    Waived,
    Note,
}

/// What a reason is about, which tells how its two scores differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Predictors,
    Split,
    Dependence,
    Table,
    Looks,
    Checks,
}

/// What a check of the table as a whole has to say about the score.
#[derive(Debug, Serialize, Deserialize)]
pub struct Concern {
    pub code: String,
    /// The evidence, then what to do.
    pub message: String,
    /// Whether it is evidence that the score flatters, and not just a question.
    pub flatters: bool,
}

/// A structure that could tie rows together, once it has been tested.
#[derive(Debug, Deserialize)]
pub struct Dependence {
    structure: String,
    columns: Vec<String>,
    status: String,
    message: String,
    metric: Option<String>,
    declared: Option<f64>,
    kept_whole: Option<f64>,
}

/// A row of R's `leakage_cost()`.
#[derive(Debug, Deserialize)]
pub struct Price {
    code: String,
    /// Joined by commas.
    predictors: String,
    metric: String,
    with_leak: Option<f64>,
    without_leak: Option<f64>,
}

/// Why the checks were not all run.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unchecked {
    /// Resampling and fitting leave them out, to stay fast.
    Skipped,
    /// The result is older than the checks.
    Stored,
    Failed(String),
}

/// Where an opening was recorded.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Recorded {
    Lastingly,
    /// The user has turned the record off.
    InProcess,
    Failed(String),
}

#[derive(Debug, Deserialize)]
pub struct Looks {
    second_look: bool,
    /// Of the different looks at the table. Unknown for a test that is older than the count.
    count: Option<usize>,
    reason: Option<String>,
    recorded: Option<Recorded>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Evidence {
    /// From [`Self::bearing_on_score`].
    findings: Vec<Finding>,
    prices: Vec<Price>,
    concerns: Vec<Concern>,
    dependence: Vec<Dependence>,
    questions: Vec<Question>,
    policy: Option<Policy>,
    unchecked: Option<Unchecked>,
    looks: Option<Looks>,
}

#[derive(Debug, Serialize)]
pub struct Reason {
    pub code: String,
    pub effect: Effect,
    pub subject: Subject,
    pub predictors: Vec<String>,
    pub message: String,
    pub metric: Option<String>,
    pub with: Option<f64>,
    pub without: Option<f64>,
}

#[derive(Debug, Serialize)]
pub struct Verdict {
    pub status: &'static str,
    /// The gravest first.
    pub reasons: Vec<Reason>,
}

impl Evidence {
    /// The findings, waived ones too, that bear on the score of a model of `predictors`. One about
    /// leakage is narrowed to those, and one about an entity or a time gives way to its test.
    pub fn bearing_on_score(&self, predictors: &[String], groups_copies: bool) -> Vec<Finding> {
        let bearing = |finding: &Finding| {
            let stands = finding.waived || finding.severity != Severity::Info;
            let bears = UNDECLARED.contains(&&*finding.code) || finding.code == NEAR_COPIES;
            let is_tested = !finding.waived && self.dependence.iter().any(|it| it.tests(finding));
            match finding.topic {
                Topic::Split if finding.code == "duplicates" => {
                    (!groups_copies).then(|| finding.clone())
                }
                Topic::Split if stands && bears && !is_tested => Some(finding.clone()),
                Topic::Leakage if stands => {
                    let used = finding.predictors.iter().filter(|name| predictors.contains(name));
                    Some(finding.clone().about(used)).filter(|it| !it.predictors.is_empty())
                }
                _ => None,
            }
        };
        self.findings.iter().filter_map(bearing).collect()
    }

    pub fn verdict(&self) -> Verdict {
        let mut reasons = Vec::from_iter(self.findings.iter().map(|it| self.of_finding(it)));
        let leaks = || self.findings.iter().filter(|it| it.topic == Topic::Leakage);
        let is_reported = |name: &String| leaks().any(|it| it.predictors.contains(name));
        let questions = self.questions.iter().filter(|it| !is_reported(&it.predictor));
        let dependence = self.dependence.iter();
        let dependence = dependence.filter(|it| !self.findings.iter().any(|found| it.tests(found)));
        let open = (dependence.filter_map(Dependence::reason))
            .chain(self.concerns.iter().map(of_concern))
            .chain(questions.map(of_question));
        reasons.extend(open.map(|reason| self.unless_waived(reason)));
        reasons.extend(self.unchecked.as_ref().map(of_unchecked));
        reasons.extend(self.looks.iter().flat_map(|it| [it.repeats(), it.recording()]).flatten());
        reasons.sort_by_key(|reason| reason.effect);
        let status = match reasons.first().map(|reason| reason.effect) {
            Some(Effect::Provisional) => "provisional",
            Some(Effect::Unconfirmed) => "unconfirmed",
            _ => "confirmed",
        };
        Verdict { status, reasons }
    }

    fn of_finding(&self, finding: &Finding) -> Reason {
        let Finding { code, predictors, .. } = finding;
        let leaks = finding.topic == Topic::Leakage;
        let stands = if code == NEAR_COPIES { Effect::Unconfirmed } else { Effect::Provisional };
        let effect = if finding.waived { Effect::Waived } else { stands };
        let subject = if leaks { Subject::Predictors } else { Subject::Split };
        // Of several times, the first is priced.
        let names = [predictors.join(", "), predictors.first().cloned().unwrap_or_default()];
        let price = names.iter().find_map(|names| {
            self.prices.iter().find(|it| it.code == *code && it.predictors == *names)
        });
        Reason {
            predictors: predictors.clone(),
            metric: price.map(|it| it.metric.clone()),
            with: price.and_then(|it| it.with_leak),
            without: price.and_then(|it| it.without_leak),
            ..Reason::new(code, effect, subject, finding.message.clone())
        }
    }

    /// A waiver names the code, or every column.
    fn unless_waived(&self, mut reason: Reason) -> Reason {
        let Some(policy) = &self.policy else { return reason };
        let of_columns: Option<Vec<_>> =
            reason.predictors.iter().map(|name| policy.waiver(name)).collect();
        let Some(why) = policy.waiver(&reason.code).or_else(|| of_columns?.pop()) else {
            return reason;
        };
        let colon = if why.is_empty() { "" } else { ": " };
        reason.message += &format!(" Waived{colon}{}.", why.trim_end_matches('.'));
        Reason { effect: Effect::Waived, ..reason }
    }
}

impl Reason {
    fn new(code: &str, effect: Effect, subject: Subject, message: String) -> Self {
        let (code, predictors) = (code.into(), Vec::new());
        Self { code, effect, subject, predictors, message, metric: None, with: None, without: None }
    }
}

impl Dependence {
    fn tests(&self, finding: &Finding) -> bool {
        finding.code.starts_with("undeclared_")
            && self.columns.iter().any(|name| finding.predictors.contains(name))
    }

    fn reason(&self) -> Option<Reason> {
        let effect = match &*self.status {
            "flatters" => Effect::Provisional,
            "open" => Effect::Unconfirmed,
            _ => return None,
        };
        let code = format!("dependent_{}", self.structure);
        Some(Reason {
            predictors: self.columns.clone(),
            metric: self.metric.clone(),
            with: self.declared,
            without: self.kept_whole,
            ..Reason::new(&code, effect, Subject::Dependence, self.message.clone())
        })
    }
}

fn of_concern(concern: &Concern) -> Reason {
    let effect = if concern.flatters { Effect::Provisional } else { Effect::Unconfirmed };
    Reason::new(&concern.code, effect, Subject::Table, concern.message.clone())
}

fn of_question(question: &Question) -> Reason {
    let Question { predictor, reason, metric, with, without, .. } = question;
    let message = format!("Is `{predictor}` known at prediction time? {reason}");
    Reason {
        predictors: vec![predictor.clone()],
        metric: Some(metric.clone()),
        with: Some(*with),
        without: Some(*without),
        ..Reason::new(QUESTION, Effect::Unconfirmed, Subject::Predictors, message)
    }
}

fn of_unchecked(why: &Unchecked) -> Reason {
    let message = match why {
        Unchecked::Skipped => "Leaks and dependent rows were not looked for. `guided_model()` and \
            `open_test()` do that."
            .into(),
        Unchecked::Stored => "An earlier version of leakguard made this result, without some of \
            today's checks. Run the analysis again to have them."
            .into(),
        Unchecked::Failed(cause) => {
            format!("The checks for leaks and dependent rows could not be completed. {cause}")
        }
    };
    Reason::new("not_checked", Effect::Unconfirmed, Subject::Checks, message)
}

impl Looks {
    fn repeats(&self) -> Option<Reason> {
        let count = self.count.filter(|&count| count > 1);
        let looks = count.map(|count| format!("{} different looks", wording::count(count)));
        if !self.second_look {
            let message = format!(
                "This was the first of {} at this table. If it is reported for being the best of \
                 them, it flatters.",
                looks?
            );
            return Some(Reason::new("later_looks", Effect::Unconfirmed, Subject::Looks, message));
        }
        let seen = looks.map_or("its test rows had been opened before".into(), |looks| {
            format!("it has had {looks}, and the best of several scores flatters")
        });
        let advice = self.reason.as_ref().map_or(
            "Report them all, or test on new rows. A `seed` makes a rerun the same look.".into(),
            |reason| format!("Reason: {reason}"),
        );
        let message = format!("This is a second look at the table: {seen}. {advice}");
        Some(Reason::new("second_look", Effect::Provisional, Subject::Looks, message))
    }

    fn recording(&self) -> Option<Reason> {
        let (effect, message) = match self.recorded.as_ref()? {
            Recorded::Lastingly => return None,
            Recorded::InProcess => (
                Effect::Note,
                "The record of looks is off, so only this R process's looks are counted.".into(),
            ),
            Recorded::Failed(cause) => (
                Effect::Unconfirmed,
                format!("Looks were not recorded, so earlier ones may be uncounted. {cause}"),
            ),
        };
        Some(Reason::new("looks_not_recorded", effect, Subject::Looks, message))
    }
}
