//! What a rule saw in the data.

/// The code and the title of a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kind(pub &'static str, pub &'static str);

pub const COPY: Kind = Kind("target_copy", "A predictor copies the target");
pub const CUT: Kind = Kind("target_cut", "The target and a predictor are cut from one quantity");
pub const EQUATION: Kind = Kind("target_equation", "An equation gives the target");
pub const COMPARISON: Kind = Kind("target_comparison", "Two predictors together decide the class");
pub const MISSINGNESS: Kind = Kind("missingness_leakage", "Missingness gives the outcome away");
pub const SPECIAL_VALUE: Kind = Kind("special_value_leakage", "One value gives the outcome away");
pub const NESTING: Kind = Kind("nested_categories", "Categories nest inside the target's");
pub const GROUP_MEAN: Kind = Kind("target_mean_leakage", "A predictor averages the target");
pub const IDENTIFIER: Kind = Kind("identifier_leakage", "An identifier predicts the target");
pub const REBUILT: Kind = Kind("rebuilt_leakage", "Other predictors rebuild a leaky one");
pub const ANY_OF: Kind = Kind("target_any_of", "Several flags together give the class");
pub const DERIVED: Kind = Kind("derived_leakage", "A predictor restates a leaky one");
pub const WEAK_SIGNS: Kind = Kind("possible_post_outcome", "A predictor may follow the outcome");

#[derive(Clone, Debug)]
pub struct Evidence {
    pub kind: Kind,
    /// Whether only derivation explains it. Otherwise the user has to say.
    pub proof: bool,
    /// Whether it holds without a single exception.
    pub exact: bool,
    /// `-ln p`, allowing for all that the rule tried on this column.
    pub surprisal: f64,
    /// What was seen, in sentences.
    pub text: String,
}

pub struct Found {
    /// Positions among the predictors.
    pub members: Vec<usize>,
    /// Whether the response is a product of the members, with no divisor.
    pub multiplied: bool,
    pub evidence: Evidence,
}

impl Evidence {
    /// A pattern that only the user can settle.
    pub fn hint(kind: Kind, surprisal: f64, text: String) -> Self {
        Self { kind, proof: false, exact: false, surprisal, text }
    }
}
