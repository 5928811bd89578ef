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
    pub const ALL: [Self; 5] = [
        Self::Available,
        Self::AvailableWithDelay,
        Self::RetrospectiveOnly,
        Self::PostOutcome,
        Self::TargetAdjacent,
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
        match self {
            Self::Available => "Available at prediction time",
            Self::AvailableWithDelay => "Available only with delay",
            Self::RetrospectiveOnly => "Retrospective only / not deployable",
            Self::PostOutcome => "Known only after the outcome",
            Self::TargetAdjacent => "Derived from the outcome / target-adjacent",
        }
    }

    pub fn code(self) -> &'static str {
        match self {
            Self::Available => "declared_available",
            Self::AvailableWithDelay => "declared_delayed",
            Self::RetrospectiveOnly => "declared_retrospective",
            Self::PostOutcome => "declared_post_outcome",
            Self::TargetAdjacent => "declared_target_adjacent",
        }
    }
}
