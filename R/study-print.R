# How the result of `guided_model()` presents itself.

#' @export
print.leakguard_study <- function(x, ...) {
  verdict <- upgrade(x)$verdict
  say(
    "Study of ", x$target, ": ", x$comparison$task, " from ",
    counted(length(x$predictors), "predictor"), "."
  )
  say(split_sentence(x))
  say_missing_targets(x$n_missing)
  if (length(x$predictors)) say("Predictors: ", listed(x$predictors, most = 30L), ".", exdent = 2L)
  say_inputs(x$model)
  say_left_out(x$left_out)
  say_open_findings(x, verdict)
  if (!is.null(x$coefficients)) {
    writeLines("")
    print(x$coefficients)
  }
  say_ranking(x$comparison)
  say_skipped(x$skipped)
  say_sampled(x$comparison$most_rows)
  say_failures(x$comparison$failures)
  say_heading(paste0("Estimate (", verdict$status, ")"))
  say(estimate_sentence(x$comparison))
  say_decision(x)
  print(verdict)
  if (!is.null(x$seal)) say("When every choice is final, `open_test()` scores the sealed rows.")
  invisible(x)
}

split_sentence <- function(study) {
  declaration <- study$declaration
  n_sealed <- length(study$split$test_idx)
  paste0(
    if (is.null(study$seal)) {
      paste0("All ", counted(study$comparison$n_rows, "row"), " are used; none is sealed.")
    } else {
      paste0(
        counted(study$comparison$n_rows, "row"), " for development, ", format_count(n_sealed),
        " sealed for the final test."
      )
    },
    if (!is.null(declaration$group_variable) && !isTRUE(declaration$known_groups)) {
      entities <- gsub("`", "", entity_names(declaration), fixed = TRUE)
      paste0(" No ", paste(entities, collapse = " or "), " is on both sides of any split.")
    },
    if (!is.null(declaration$time_index_variable)) {
      paste0(
        " Every split tests on a later ", declaration$time_index_variable, " than it trains on."
      )
    },
    paste(c("", unused_rows(study$split %||% study$comparison$splits)), collapse = " ")
  )
}

say_left_out <- function(left_out, most = 6L) {
  reasons <- unique(left_out$reason)
  if (length(reasons)) say_heading("Left out")
  for (reason in utils::head(reasons, most)) {
    say_bullets(paste0(listed(left_out$predictor[left_out$reason == reason]), ": ", reason))
  }
  unlisted <- left_out$predictor[!left_out$reason %in% utils::head(reasons, most)]
  if (length(unlisted)) say_bullets(paste0(listed(unlisted), ": see `$left_out`."))
}

# Warnings that leaving predictors out did not settle, and whatever was waived, unless the verdict
# tells of them.
say_open_findings <- function(study, verdict, most = 6L) {
  is_open <- function(found) {
    settled <- length(found$predictors) && all(found$predictors %in% study$left_out$predictor)
    stands <- found$waived || (found$severity == "warn" && !settled)
    stands && !found$message %in% verdict$reasons$message
  }
  say_findings("Warnings", Filter(is_open, all_findings(study$audit)), most)
}

say_skipped <- function(skipped) {
  for (reason in unique(skipped$reason)) {
    say("Skipped ", listed(skipped$model[skipped$reason == reason]), ": ", reason, ".", indent = 2L)
  }
}

#' @rdname predict.leakguard_model
#' @export
predict.leakguard_study <- function(object, ...) stats::predict(object$model, ...)

#' @export
augment.leakguard_study <- function(x, ...) augment(x$model, ...)

#' @export
coef.leakguard_study <- function(object, ...) stats::coef(object$model)

#' @export
as.data.frame.leakguard_study <- function(x, ...) x$comparison$summary

#' @export
glance.leakguard_study <- function(x, ...) {
  new_table(target = x$target, !!!glance(upgrade(x)$comparison))
}
