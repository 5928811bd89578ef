//! One thing that the audit saw, and what to do about it.

use serde::{Deserialize, Serialize};

/// The most severe sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Block,
    Warn,
    Info,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    Leakage,
    Split,
    Target,
    Data,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub code: String,
    pub title: String,
    /// The evidence, then what to do.
    pub message: String,
    /// The columns at fault. Empty when the finding is about the target or the rows.
    pub predictors: Vec<String>,
    pub topic: Topic,
    pub severity: Severity,
    pub waived: bool,
}

impl Topic {
    pub fn finding(self, severity: Severity, code: &str, title: &str, message: String) -> Finding {
        let code = code.into();
        let title = title.into();
        let predictors = Vec::new();
        Finding { code, title, message, predictors, topic: self, severity, waived: false }
    }

    pub fn block(self, code: &str, title: &str, message: String) -> Finding {
        self.finding(Severity::Block, code, title, message)
    }

    pub fn warn(self, code: &str, title: &str, message: String) -> Finding {
        self.finding(Severity::Warn, code, title, message)
    }

    pub fn note(self, code: &str, title: &str, message: String) -> Finding {
        self.finding(Severity::Info, code, title, message)
    }
}

impl Finding {
    pub fn about<S: Into<String>>(self, predictors: impl IntoIterator<Item = S>) -> Self {
        Self { predictors: predictors.into_iter().map(Into::into).collect(), ..self }
    }
}
