# Fills in what a result that an earlier version stored lacks.

upgrade <- function(x) {
  if (inherits(x, "leakguard_model")) {
    if (!is.null(x$saved)) x$saved$verdict <- x$saved$verdict %||% saved_verdict(x$saved$scores)
    return(x)
  }
  if (!is.null(x$verdict)) {
    return(x)
  }
  evidence <- list(unchecked = "stored")
  if (inherits(x, "leakguard_study")) {
    evidence <- c(
      evidence, gather_evidence(x, x$declaration, x$predictors, x$settings),
      list(prices = table_rows(x$provisional))
    )
    x$evidence <- evidence
    x$comparison$verdict <- new_verdict(evidence)
  } else if (inherits(x, "leakguard_test")) {
    if (!is.null(x$study)) x$study <- upgrade(x$study)
    evidence <- c(x$study$evidence %||% evidence, list(looks = x[c("second_look", "reason")]))
  }
  x$verdict <- new_verdict(evidence)
  x
}

# Version 0.1.0 saved the prices of unanswered warnings, without the warnings.
saved_verdict <- function(scores) {
  prices <- scores$provisional
  warned <- if (!is.null(prices)) {
    about <- if (nrow(prices)) paste0(" about ", listed(quoted(prices$predictors)))
    message <- paste0("The audit's warnings", about, " had not been answered.")
    list(list(code = "unanswered_warnings", message = message, flatters = TRUE))
  }
  looks <- list(second_look = isTRUE(scores$second_look))
  new_verdict(list(unchecked = "stored", concerns = warned, looks = looks))
}

# A learner of version 0.1.0 lists its `needs`. It keeps the default steps that it was scored with.
is_first_release <- function(learner) "needs" %in% names(learner)
