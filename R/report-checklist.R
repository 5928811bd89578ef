# The eight-point leakage checklist, each point answered from the record of a run. A point passes
# only if it was checked.

report_checklist <- function(run) {
  points <- list(
    "Every predictor exists at prediction time" = check_point_timing(run),
    "The split divides the right unit" = check_point_unit(run),
    "Duplicates do not straddle the split" = check_point_duplicates(run),
    "The split came before any learning" = check_point_earlier_work(
      run, "The rows were divided before leakguard fitted anything, but it cannot know what was ",
      "done to the table before. Check that code with `audit_code()` or `probe_leakage()`."
    ),
    "Every learning step is inside the pipeline" = check_point_earlier_work(
      run, "The pipeline's steps were fitted on training rows only. Only you know whether columns ",
      "had been selected, imputed, scaled or encoded before."
    ),
    "Seeds are fixed and splits are saved" = point(
      "passed", "The seed is ", sprintf("%.0f", as.double(run$model$seed)), ", and ",
      if (run$has_folder) "split-indices.csv gives" else "the result records", " each row's side."
    ),
    "The test set is used once" = check_point_test(run),
    "The result is plausible beside a baseline" = check_point_plausible(run)
  )
  new_table(point = names(points), !!!records_table(unname(points), status = "", evidence = ""))
}

point <- function(status, ...) list(status = status, evidence = paste0(...))

# What the verdict's reasons on a `subject`, or with some `codes`, make of a point; else `NULL`.
point_of_reasons <- function(run, subject = NULL, codes = NULL, except = NULL) {
  reasons <- run$verdict$reasons
  is_about <- reasons$subject %in% subject | reasons$code %in% codes
  reasons <- reasons[is_about & !reasons$code %in% except, ]
  if (nrow(reasons) > 0L) {
    gravest <- reasons[reasons$effect == reasons$effect[1L], ]
    point(
      if (gravest$effect[1L] == "provisional") "failed" else "confirm",
      paste(utils::head(gravest$message, 3L), collapse = " ")
    )
  }
}

point_if_unchecked <- function(run) point_of_reasons(run, "checks")

check_point_timing <- function(run) {
  used <- run$model$predictors
  found <- as.data.frame(run$audit)
  found <- found[found$topic == "leakage" & found$predictor %in% used, ]
  blocked <- unique(found$predictor[found$severity == "block" & !found$waived])
  stated <- run$test$answers$availability %||% run$study$settings$availability
  stated <- check_availability(stated, run$seal$development %||% run$study$development)
  undeclared <- setdiff(used, names(stated)[stated == "available"])
  doubted <- point_of_reasons(run, "predictors") %||% point_if_unchecked(run)
  if (length(blocked)) {
    point("failed", "The model uses ", listed(blocked), ", which the audit blocks.")
  } else if (!is.null(doubted)) {
    doubted
  } else if (length(undeclared)) {
    point(
      "confirm",
      "The audit found no trace of the target in the predictors used, but only you know ",
      "when each is recorded. Not declared available: ", listed(undeclared), "."
    )
  } else {
    point("passed", "Every predictor is declared available, and the audit agrees.")
  }
}

copy_codes <- c("duplicates", "near_duplicates", "dependent_clusters", "dependent_oversampling")

check_point_unit <- function(run) {
  rules <- c(group_rules(run$declaration), time_rule(run$declaration, run$split$window))
  point_of_reasons(run, c("split", "dependence"), except = c("duplicates", "near_duplicates")) %||%
    point_if_unchecked(run) %||%
    if (length(rules)) {
      point("passed", paste(rules, collapse = " "))
    } else {
      point(
        "confirm", "Rows were split at random. That is right if each row stands for a different ",
        "entity and order does not matter; the checks found nothing against it."
      )
    }
}

check_point_duplicates <- function(run) {
  point_of_reasons(run, codes = copy_codes) %||% point_if_unchecked(run) %||%
    if (isTRUE(run$split$n_synthetic > 0L)) {
      point(
        "confirm", "The split left out ", counted(run$split$n_synthetic, "row"), " made from ",
        "others. To be sure that none remains, start from the table before oversampling."
      )
    } else if (run$split$n_copies > 0L) {
      copies <- counted(run$split$n_copies, "copied row")
      point("passed", copies, " stayed on the side of the original.")
    } else {
      point("passed", "No rows were found to be copies of others.")
    }
}

check_point_earlier_work <- function(run, ...) {
  point_of_reasons(run, codes = c("selected_columns", "unchecked_training")) %||%
    point("confirm", ...)
}

check_point_test <- function(run) {
  if (is.null(run$seal)) {
    point("confirm", "No rows were sealed. Claim no more than the resampled estimate.")
  } else if (!is.null(run$test)) {
    point_of_reasons(run, "looks") %||% point_if_unchecked(run) %||%
      point("passed", "This was the first opening of the test rows.")
  } else if (was_opened(run$seal)) {
    point("confirm", "This table's test has been opened, and this report does not show that score.")
  } else {
    point("passed", "The test rows are still sealed.")
  }
}

check_point_plausible <- function(run) {
  dominant <- attr(run$importance, "dominant")
  if (!is.null(dominant)) {
    point("confirm", dominance_sentence(dominant))
  } else if (!run$beats_baseline) {
    point("failed", "The model does not clearly beat the baseline.")
  } else {
    point(
      "passed", "The model beats the baseline, and no one predictor carries a near-perfect score."
    )
  }
}
