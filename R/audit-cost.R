#' What each leak does to the score
#'
#' Audits the data, then cross-validates one model with and without each leak that can be priced.
#' Leaky columns are left out of every run but their own, so one leak cannot hide another.
#'
#' | `code` | With the leak | Without it |
#' |---|---|---|
#' | Any leakage block or warning | Its columns are predictors | They are not; the same folds |
#' | `undeclared_group`, `ignored_group` | Folds divide the entities | Folds keep each together |
#' | `undeclared_time`, `shuffled_time` | Random folds | Folds that train on the past |
#' | `duplicates` | Folds divide the copies | Folds keep copies together |
#'
#' `ignored_group` and `shuffled_time` show what a group or time that you did declare has saved you
#' from. Folds in time order train on fewer rows, which is part of that difference.
#'
#' @param data The development rows as a data frame, all of which are used; or a seal from
#'   [seal_test()] or a study from [guided_model()], whose development rows and declaration are used
#'   and whose test rows stay sealed.
#' @param model The pipeline or learner to score. The default is a random forest, which can exploit
#'   every kind of leak.
#' @param k The number of folds. It is lowered if there are too few groups or times.
#' @param ... Further parts of the declaration, as in [split_folds()].
#' @inheritParams compute_audit
#' @inheritParams cross_validate
#' @return A data frame of class `leakguard_cost` with one row per leak: `code`, `predictors`,
#'   `metric`, `with_leak`, `without_leak`, and `difference`, which is `with_leak - without_leak`.
#'   The attribute `unpriced` says why any other leak has no row.
#' @family audit
#' @examples
#' leakage_cost(MASS::Cars93, "Price", seed = 1)
#' leakage_cost(ChickWeight, "weight", seed = 1)
#' @export
leakage_cost <- function(data, target = NULL, predictors = NULL, group_variable = NULL,
                         time_index_variable = NULL, availability = NULL, ruleset = gmb_ruleset,
                         model = NULL, metric = NULL, k = 5, seed = NULL, threads = NULL, ...) {
  study <- if (inherits(data, "leakguard_study")) data$settings
  if (!is.null(study)) study$metric <- standalone_metric(data$model$metric, data$model$task)
  if (inherits(data, c("leakguard_study", "leakguard_seal"))) {
    given <- c(mget(c("target", "group_variable", "time_index_variable")), list(...))
    check_same_declaration(data, given)
    declaration <- data$declaration
    predictors <- predictors %||% declaration$predictors
    data <- data$development
  } else {
    declaration <- declare(data, target, group_variable, time_index_variable, predictors, ...)
  }
  if (missing(ruleset)) ruleset <- study$ruleset %||% ruleset
  offered <- choose_predictors(data, declaration, predictors)
  settings <- list(
    ruleset = ruleset, goal = study$goal %||% "prediction", threads = threads,
    availability = availability %||% study$availability, new_data = study$new_data
  )
  audit <- audit_development(data, declaration, offered, settings)
  plan <- plan_prices(all_findings(audit), data, declaration, offered, declared = TRUE)
  model <- as_pipelines(model %||% learner_forest(trees = plan$default_trees), "model")
  if (length(model) != 1L) bad_input("`model` must be one pipeline or learner.")
  run <- list(
    model = model[[1L]], metric = metric %||% study$metric, positive = study$positive,
    k = check_count(k, min = 2), seed = resolve_seed(seed %||% study$seed), threads = threads
  )
  declaration["predictors"] <- list(as.character(plan$honest$predictors))
  price_leaks(plan, data, declaration, run)
}

plan_prices <- function(findings, data, declaration, predictors, declared = FALSE) {
  declaration["predictors"] <- list(predictors)
  core(rs_plan_prices, findings, declaration, declared, nrow(data))
}

# The rows that a column can place, once it is declared as the group or the time.
placeable_rows <- function(data, leak) {
  column <- leak$predictors
  if (leak$code == "undeclared_time" && inherits(data[[column]], c("character", "factor"))) {
    data[[column]] <- iso_dates(data[[column]], column)
  }
  if (startsWith(leak$code, "undeclared_")) take_rows(data, !is.na(data[[column]])) else data
}

# Any other format could be read in two ways.
iso_dates <- function(text, column) {
  text <- trimws(replace(as.character(text), is.na(text), ""))
  dates <- text_to_dates(sub("(\\d)[ T].*", "\\1", text))
  if (anyNA(dates[nzchar(text)])) bad_input("Convert ", quoted(column), " to dates to price it.")
  dates
}

score_setup <- function(setup, data, declaration, run) {
  # A leak is priced by ignoring what a seal's rows carry.
  attr(data, "leakguard_declaration") <- NULL
  roles <- setdiff(names(setup), "predictors")
  declaration[roles] <- setup[roles]
  if (!is_timed(declaration)) declaration$gap <- 0
  if (!is.null(setup$time_index_variable)) declaration$row_order <- NULL
  predictors <- as.character(setup$predictors)
  # Where `k` folds are possible, they are those of `split_folds()`, so a price can be checked.
  folds <- function(...) {
    make_folds(data, declaration, run$k, seed = run$seed, threads = run$threads, ...)
  }
  splits <- tryCatch(folds(), leakguard_bad_input = function(e) folds(at_most = TRUE))
  model <- without_columns(run$model, setdiff(names(data), predictors))
  comparison <- without_fold_warnings(cross_validate(
    if (length(predictors)) model else learner_baseline(), data, splits, predictors, run$metric,
    positive = run$positive, seed = run$seed, threads = run$threads
  ))
  list(metric = comparison$metric, value = glance(comparison)$value)
}

price_leaks <- function(plan, data, declaration, run) {
  run$model <- spare_columns(run$model, declared_columns(declaration))
  # A fault here lies with the arguments, so it is raised; a later one concerns a single leak.
  reference <- score_setup(plan$honest, data, declaration, run)
  price <- function(leak) {
    rows <- placeable_rows(data, leak)
    score <- function(setup) {
      same <- identical(setup, plan$honest) && identical(rows, data)
      (if (same) reference else score_setup(setup, rows, declaration, run))$value
    }
    leak$refusal %||% vapply(leak$setups, score, 0)
  }
  prices <- lapply(plan$leaks, \(leak) tryCatch(price(leak), leakguard_error = conditionMessage))
  codes <- vapply(plan$leaks, `[[`, "", "code")
  columns <- vapply(plan$leaks, function(leak) toString(leak$predictors), "")
  priced <- lengths(prices) == 2L
  with_leak <- vapply(prices[priced], `[[`, 0, 1L)
  without_leak <- vapply(prices[priced], `[[`, 0, 2L)
  difference <- with_leak - without_leak
  difference[is.nan(difference)] <- NA
  structure(
    new_table(
      code = codes[priced], predictors = columns[priced],
      metric = rep(reference$metric, sum(priced)),
      with_leak = with_leak, without_leak = without_leak, difference = difference
    ),
    class = c("leakguard_cost", "data.frame"),
    unpriced = new_table(code = codes[!priced], reason = as.character(prices[!priced]))
  )
}

#' @export
print.leakguard_cost <- function(x, ...) {
  unpriced <- attr(x, "unpriced")
  shown <- c("code", "predictors", "metric", "with_leak", "without_leak")
  if (is.null(unpriced) || !all(shown %in% names(x))) {
    return(NextMethod())
  }
  if (nrow(x) == 0L) {
    say("The audit found no leak that can be priced.")
  } else {
    say("Cross-validated ", metric_name(x$metric[1L]), " with and without each leak:")
    say_bullets(paste0(
      x$code, ifelse(nzchar(x$predictors), paste0(" (", x$predictors, ")"), ""), ": ",
      format_number(x$with_leak), " with, ", format_number(x$without_leak), " without."
    ))
  }
  for (i in seq_len(nrow(unpriced))) {
    say("Not priced: ", unpriced$code[i], ". ", unpriced$reason[i], exdent = 2L)
  }
  invisible(x)
}

#' @export
tidy.leakguard_cost <- function(x, ...) plain_table(x)
