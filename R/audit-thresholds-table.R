#' @name audit_ruleset
#' @section Thresholds for the split, the target and the data:
#' | Name | Default | Meaning |
#' |---|---|---|
#' | `table_alpha` | 0.001 | The chance below which near copies, entities and drift count |
#' | `identifier_share` | 0.9 | Distinct values per row that make an identifier |
#' | `free_text_words` | 5 | Mean words per label that make varied text free text |
#' | `redundant_correlation` | 0.99 | Rank correlation at which two predictors repeat each other |
#' | `target_skewness` | 0.8 | Skewness, in size, that earns a warning |
#' | `outlier_distance` | 3.5 | Robust standard deviations from the median that make an outlier |
#' | `rare_class_rows` | 10 | A class with fewer rows earns a warning |
#' | `rare_class_share` | 0.05 | A smaller share earns a note; times `2 / k` for `k` classes |
#' | `near_copy_distance` | 0.25 | A near copy's greatest distance, over the tenth neighbour's |
#' | `near_copy_share` | 0.01 | The share of rows that must have a near copy |
#' | `entity_levels` | 10 | The fewest values of an entity that is not named like one |
#' | `entity_likeness` | 0.1 | Share of the target's variation between entities that is a sign |
#' | `entity_signs` | 3 | The signs needed of an entity that is not named like one |
#' | `serial_correlation` | 0.5 | Correlation of neighbouring targets that suggests time order |
#' | `gap_steps` | 1.5 | A step this many times the usual one is a gap |
#' | `min_seasons` | 3 | The fewest seasonal cycles |
#' | `look_ahead_steps` | 30 | How many steps each way a predictor is compared with the target |
#' | `look_ahead_residual` | 0.01 | The most that later targets leave unexplained of a look-ahead |
NULL

table_thresholds <- function() {
  list(
    table_alpha = threshold(0.001),
    identifier_share = threshold(0.9),
    free_text_words = threshold(5, min = 1, max = Inf),
    redundant_correlation = threshold(0.99),
    target_skewness = threshold(0.8, max = Inf),
    outlier_distance = threshold(3.5, max = Inf),
    rare_class_rows = threshold(10, max = 1e9, whole = TRUE),
    rare_class_share = threshold(0.05),
    near_copy_distance = threshold(0.25),
    near_copy_share = threshold(0.01),
    entity_levels = threshold(10, min = 5, max = 1e9, whole = TRUE),
    entity_likeness = threshold(0.1),
    entity_signs = threshold(3, min = 1, max = 100, whole = TRUE),
    serial_correlation = threshold(0.5),
    gap_steps = threshold(1.5, min = 1, max = Inf),
    min_seasons = threshold(3, max = Inf),
    look_ahead_steps = threshold(30, max = 200, whole = TRUE),
    look_ahead_residual = threshold(0.01)
  )
}
