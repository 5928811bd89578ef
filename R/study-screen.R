# Turns the audit of the development rows into the predictors that a study uses.

# The predictors that a study would leave out by itself, each with its first reason.
suspects_of <- function(audit) {
  finding_rows(core(rs_screen, all_findings(audit), audit$ranking$predictor, FALSE)$left_out)
}

finding_rows <- function(findings) as.data.frame(new_audit(findings, NULL))

audit_development <- function(development, declaration, offered, settings) {
  compute_audit(
    with_declaration(development, declaration), declaration$target, offered,
    time_index_variable = declaration$time_index_variable, ruleset = settings$ruleset,
    goal = settings$goal, availability = settings$availability,
    group_variable = declaration$group_variable, threads = settings$threads,
    new_data = settings$new_data
  )
}

# Returns the `audit`, the `predictors` to use, those `left_out` with the reason, and the declared
# `inputs`, which are enough for a table with no other column.
screen_predictors <- function(development, declaration, predictors, settings) {
  offered <- choose_predictors(development, declaration, predictors)
  audit <- audit_development(development, declaration, offered, settings)
  screened <- core(rs_screen, all_findings(audit), offered, !is.null(predictors))
  if (length(screened$blocks)) stop_for_blocks(finding_rows(screened$blocks), audit)
  found <- finding_rows(screened$left_out)
  left_out <- new_table(predictor = found$predictor, code = found$code, reason = found$message)
  inputs <- if (is.null(predictors) && settings$goal == "prediction") declared_inputs(declaration)
  withheld <- unavailable_inputs(inputs, check_availability(settings$availability, development))
  inputs <- setdiff(inputs, withheld$predictor)
  left_out <- rbind(left_out, withheld)
  if (length(screened$predictors) == 0L && (length(inputs) == 0L || length(offered) > 0L)) {
    raise(
      c(if ("leakage" %in% found$topic) "blocked", "bad_input"), "No predictor is left to model ",
      quoted(declaration$target), " with.",
      paste0("\n- ", unique(left_out$reason), collapse = "", recycle0 = TRUE),
      facts = list(audit = audit)
    )
  }
  kept <- as.character(screened$predictors)
  list(audit = audit, left_out = left_out, predictors = kept, inputs = inputs)
}

stop_for_blocks <- function(blocks, audit) {
  names <- unique(ifelse(is.na(blocks$predictor), blocks$code, blocks$predictor))
  raise(
    "blocked", "The audit blocks this model.",
    paste0("\n- ", unique(paste0(blocks$title, ": ", blocks$message)), collapse = ""),
    "\nIf you are sure that it is wrong, waive it with `ruleset = audit_ruleset(waive = ",
    deparse1(names), ")`.",
    facts = list(audit = audit, predictors = intersect(names, blocks$predictor))
  )
}
