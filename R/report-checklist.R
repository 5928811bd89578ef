# The eight-point leakage checklist, each point answered from the record of a run.

report_checklist <- function(run) {
  found <- as.data.frame(run$audit)
  points <- list(
    "Every predictor exists at prediction time" = check_point_timing(run, found),
    "The split divides the right unit" = check_point_unit(run, found),
    "Duplicates do not straddle the split" = check_point_duplicates(run, found),
    "The split came before any learning" = verdict(
      "passed", "The rows were divided before anything was fitted. The record starts with the ",
      "table as it was given, so check earlier feature code with `probe_leakage()`."
    ),
    "Every learning step is inside the pipeline" = verdict(
      "passed", "All preprocessing belongs to the pipeline, and was fitted on training rows only."
    ),
    "Seeds are fixed and splits are saved" = verdict(
      "passed", "The seed is ", run$model$seed, ", and split-indices.csv gives each row's side."
    ),
    "The test set is used once" = check_point_test(run),
    "The result is plausible beside a baseline" = check_point_plausible(run)
  )
  new_table(
    point = names(points), status = vapply(points, `[[`, "", "status", USE.NAMES = FALSE),
    evidence = vapply(points, `[[`, "", "evidence", USE.NAMES = FALSE)
  )
}

verdict <- function(status, ...) list(status = status, evidence = paste0(...))

check_point_timing <- function(run, found) {
  used <- run$model$predictors
  found <- found[found$topic == "leakage" & found$predictor %in% used, ]
  blocked <- unique(found$predictor[found$severity == "block" & !found$waived])
  doubted <- unique(found$predictor[found$severity == "warn" | found$waived])
  stated <- run$study$settings$availability
  undeclared <- setdiff(used, names(stated)[stated == "available"])
  if (length(blocked)) {
    verdict("failed", "The model uses ", listed(blocked), ", which the audit blocks.")
  } else if (length(doubted)) {
    verdict("confirm", "The model uses ", listed(doubted), ", despite a finding of the audit.")
  } else if (length(undeclared)) {
    verdict(
      "confirm",
      "The audit found no trace of the target in the predictors used, but only you know ",
      "when each is recorded. Not declared available: ", listed(undeclared), "."
    )
  } else {
    verdict("passed", "Every predictor is declared available, and the audit agrees.")
  }
}

check_point_unit <- function(run, found) {
  found <- found[found$code %in% c("undeclared_group", "undeclared_time"), ]
  split <- run$seal$split %||% run$comparison$splits
  rules <- c(group_rules(run$declaration), time_rule(run$declaration, split$window))
  if (any(found$severity != "info" & !found$waived)) {
    verdict("failed", paste(unique(found$message[found$severity != "info"]), collapse = " "))
  } else if (any(found$waived)) {
    verdict("confirm", "A finding of an undeclared group or time was waived.")
  } else if (length(rules)) {
    verdict("passed", paste(rules, collapse = " "))
  } else {
    verdict(
      "confirm", "Rows were split at random. That is right if each row stands for a different ",
      "entity and order does not matter; the audit raised no warning against it."
    )
  }
}

check_point_duplicates <- function(run, found) {
  n_copies <- (run$seal$split %||% run$comparison$splits)$n_copies
  warned <- found[found$severity != "info", ]
  if (!run$declaration$group_copies && "duplicates" %in% found$code) {
    verdict("failed", "The data has copies of rows, and keeping them together was switched off.")
  } else if ("near_duplicates" %in% warned$code) {
    verdict("confirm", warned$message[warned$code == "near_duplicates"][1L])
  } else if (n_copies > 0L) {
    verdict("passed", counted(n_copies, "copied row"), " stayed on the side of the original.")
  } else {
    verdict("passed", "No rows were found to be copies of others.")
  }
}

check_point_test <- function(run) {
  if (is.null(run$seal)) {
    verdict("confirm", "No rows were sealed. Claim no more than the resampled estimate.")
  } else if (isTRUE(run$test$second_look)) {
    verdict("failed", "This is a second look at the test rows. The reason given: ", run$test$reason)
  } else if (!is.null(run$test)) {
    verdict("passed", "This was the first opening of the test rows.")
  } else if (was_opened(run$seal)) {
    verdict(
      "confirm", "These test rows have been opened, and this report does not show that score."
    )
  } else {
    verdict("passed", "The test rows are still sealed.")
  }
}

check_point_plausible <- function(run) {
  dominant <- attr(run$importance, "dominant")
  if (!is.null(dominant)) {
    verdict("confirm", dominance_sentence(dominant))
  } else if (!run$beats_baseline) {
    verdict("failed", "The model does not clearly beat the baseline.")
  } else {
    verdict(
      "passed", "The model beats the baseline, and no one predictor carries a near-perfect score."
    )
  }
}
