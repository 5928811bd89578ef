#' Thresholds of the leakage rules
#'
#' Change any of these by name in [audit_ruleset()]. A share "of informative rows" leaves out the
#' commonest value or class, so that a lopsided target cannot satisfy a rule by being lopsided.
#'
#' | Threshold | Default | Meaning |
#' |---|---|---|
#' | `sample_rows` | 5000 | Rows on which rules screen, before they confirm on all rows |
#' | `chance` | 0.001 | Risk, per rule and table, of a finding when the target is unrelated |
#' | `proof_rows` | 50 | Fewest rows to block, not warn; three times as many if luck could do it |
#' | `wrong_rows` | 0.02 | Share of informative rows that may break a proof about categories |
#' | `stray_rows` | 0.05 | Share of informative rows that may break a monotone copy or a cut |
#' | `name_association` | 0.95 | Association that blocks a name built on the target's |
#' | `copy_share` | 0.7 | Share of informative rows equal to a numeric target that blocks |
#' | `partial_copy_share` | 0.25 | The same share, for a warning |
#' | `label_agreement` | 0.75 | Agreement with the classes, or on a short scale, that warns |
#' | `monotone_values` | 20 | Fewest distinct values for a monotone copy |
#' | `cut_valley` | 2 | How much sparser rows may be at a cut point than on either side |
#' | `cut_thinning` | 2 | How much rows may thin out towards a cut point, from both sides |
#' | `equation_share` | 0.9 | Share of rows on which an equation must hold |
#' | `equation_precision` | 0.02 | Most rounding allowed, as a share of the target's spread |
#' | `equation_terms` | 30 | Most terms in an equation |
#' | `giveaway_impurity` | 0.1 | Exceptions to "missing means this class", as a share of chance |
#' | `giveaway_coverage` | 0.4 | Share of that class which the missing or special value must cover |
#' | `group_mean_error` | 0.4 | Error of a group mean, over its sampling variance, that warns |
#' | `identifier_association` | 0.4 | Association at which an identifier predicts the target |
#' | `hint_association` | 0.25 | Least association for a warning about a suspect name |
#' | `strong_association` | 0.95 | Association that earns a note |
#'
#' @name leakage_thresholds
#' @family audit
#' @examples
#' audit_ruleset(equation_share = 0.8, chance = 1e-4)
NULL

leakage_thresholds <- function() {
  list(
    sample_rows = threshold(5000, min = 100, max = 1e6, whole = TRUE),
    chance = threshold(0.001, min = 1e-300),
    proof_rows = threshold(50, max = 1e9, whole = TRUE),
    wrong_rows = threshold(0.02, max = 0.5),
    stray_rows = threshold(0.05, max = 0.5),
    name_association = threshold(0.95),
    copy_share = threshold(0.7),
    partial_copy_share = threshold(0.25),
    label_agreement = threshold(0.75),
    monotone_values = threshold(20, min = 3, max = 1e9, whole = TRUE),
    cut_valley = threshold(2, max = 1e6),
    cut_thinning = threshold(2, max = 1e6),
    equation_share = threshold(0.9, min = 0.75),
    equation_precision = threshold(0.02, max = 0.1),
    equation_terms = threshold(30, min = 1, max = 60, whole = TRUE),
    giveaway_impurity = threshold(0.1),
    giveaway_coverage = threshold(0.4, min = 0.001),
    group_mean_error = threshold(0.4, max = 0.9),
    identifier_association = threshold(0.4),
    hint_association = threshold(0.25),
    strong_association = threshold(0.95)
  )
}
