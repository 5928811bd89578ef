//! When the user says that a predictor becomes known, and what that means for each goal.

use serde::Deserialize;

use super::Severity;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Goal {
    Prediction,
    ExplanationConfirmation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Availability {
    Available,
    AvailableWithDelay,
    RetrospectiveOnly,
    PostOutcome,
    TargetAdjacent,
}

impl Availability {
    /// Each status, in order, with the code of its finding and its label.
    pub const ALL: [(Self, &str, &str); 5] = [
        (Self::Available, "declared_available", "Available at prediction time"),
        (Self::AvailableWithDelay, "declared_delayed", "Available only with delay"),
        (Self::RetrospectiveOnly, "declared_retrospective", "Retrospective only / not deployable"),
        (Self::PostOutcome, "declared_post_outcome", "Known only after the outcome"),
        (
            Self::TargetAdjacent,
            "declared_target_adjacent",
            "Derived from the outcome / target-adjacent",
        ),
    ];

    /// `None` when there is nothing to say.
    pub fn severity(self, goal: Goal) -> Option<Severity> {
        match (self, goal) {
            (Self::Available, _) => None,
            (Self::PostOutcome | Self::TargetAdjacent, _) => Some(Severity::Block),
            (_, Goal::ExplanationConfirmation) => Some(Severity::Info),
            (Self::AvailableWithDelay, Goal::Prediction) => Some(Severity::Warn),
            (Self::RetrospectiveOnly, Goal::Prediction) => Some(Severity::Block),
        }
    }

    pub fn label(self) -> &'static str {
        let (_, _, label) = Self::ALL[self as usize];
        label
    }
}
