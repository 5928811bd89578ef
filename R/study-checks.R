# Gathers the evidence for a verdict, for a study and for a test made by hand alike.

# The arguments that answer what the checks ask.
answer_names <- c("availability", "ruleset", "predict_for_same")

# What a study or a test shows of its checks.
check_names <- c("audit", "questions", "dependence")

# `answers` as given, once they are known to be sound.
check_answers <- function(answers, data) {
  check_availability(answers$availability, data)
  check_same(answers$predict_for_same, data)
  if (!is.null(answers$ruleset)) check_ruleset(answers$ruleset)
  Filter(Negate(is.null), answers)
}

# The checks that depend on the table and its predictors, but on no model. With `by_hand`, the
# predictors may have been picked on the development rows, which leaves the test honest.
run_checks <- function(development, problem, audit, settings, by_hand = FALSE) {
  n_columns <- length(default_predictors(development, problem$declaration))
  selected <- core(
    rs_preselection, problem$dataset$predictors, problem$dataset$target,
    by_hand && n_columns > length(problem$predictors),
    threads = settings$threads
  )
  problem <- plain_problem(problem)
  list(
    audit = audit, concerns = if (!is.null(selected)) list(selected),
    questions = open_questions(development, problem, audit, settings),
    dependence = assess_dependence(development, problem, audit, settings)
  )
}

# The quick model of the checks has no weights, threshold or user's metric.
plain_problem <- function(problem) {
  problem$dataset$weights <- NULL
  problem$metric <- standalone_metric(problem$metric, problem$task)
  problem
}

# What the core reads, but for the prices and the looks.
gather_evidence <- function(checks, declaration, predictors, settings) {
  dependence <- attr(checks$dependence, "records")
  rules <- check_ruleset(settings$ruleset)
  list(
    findings = core(
      rs_bearing_on_score, list(findings = all_findings(checks$audit), dependence = dependence),
      enc2utf8(predictors), declaration$group_copies
    ),
    questions = table_rows(checks$questions), dependence = dependence, concerns = checks$concerns,
    policy = rules[c("mode", "waive", "reasons")]
  )
}

table_rows <- function(table) if (!is.null(table)) .mapply(list, table, NULL)

# Adds the `evidence`, in which `run$model`, or a forest, is scored with and without each finding.
with_evidence <- function(checks, development, declaration, predictors, settings, run) {
  evidence <- gather_evidence(checks, declaration, predictors, settings)
  evidence$availability <- check_availability(settings$availability, development)
  findings <- evidence$findings
  plan <- if (length(findings)) plan_prices(findings, development, declaration, predictors)
  if (length(plan$leaks)) {
    run$model <- main_member(run$model) %||% pipeline(learner_forest(trees = plan$default_trees))
    run$k <- run$k %||% plan$default_folds
    run <- c(run, settings[c("metric", "positive", "seed", "threads")])
    # A finding counts, whether or not it can be priced.
    evidence$prices <- tryCatch(
      table_rows(price_leaks(plan, development, declaration, run)),
      leakguard_error = function(cause) NULL
    )
  }
  c(checks, list(evidence = evidence))
}

# Findings are priced with the winner of the `comparison`.
check_study <- function(development, problem, audit, settings, comparison, k) {
  settings["positive"] <- comparison["positive"]
  settings$metric <- standalone_metric(comparison$metric, comparison$task)
  declaration <- split_declaration(comparison$splits)
  declaration$weights <- comparison[["weights"]]
  with_evidence(
    run_checks(development, problem, audit, settings), development,
    declaration, problem$predictors, settings,
    list(model = comparison$best$pipeline, k = k)
  )
}

# The checks of a model made by hand, on the seal's development rows.
check_by_hand <- function(seal, model, answers, threads) {
  development <- seal$development
  declaration <- seal$declaration
  predictors <- model$predictors
  settings <- c(answers, model[c("metric", "positive")], goal = "prediction")
  settings$metric <- standalone_metric(model$metric, model$task)
  declaration$weights <- model[["weights"]]
  settings$ruleset <- settings$ruleset %||% gmb_ruleset
  settings$seed <- seal$split$seed %||% 1L
  key <- rlang::hash(list(development, declaration, predictors, settings))
  settings["threads"] <- list(threads)
  # A learner written in R is the user's to run.
  run <- list(model = if (is.null(model$external)) model$pipeline)
  check <- function() {
    checks <- remembered(key, {
      audit <- audit_development(development, declaration, predictors, settings)
      problem <- new_problem(
        development, declaration, predictors, model$positive, model$metric, threads
      )
      run_checks(development, problem, audit, settings, by_hand = TRUE)
    })
    remembered(
      rlang::hash(list(key, run)),
      with_evidence(checks, development, declaration, predictors, settings, run)
    )
  }
  # Splitting and fitting have said all that there is to say of these columns.
  tryCatch(
    suppressMessages(without_fold_warnings(check()), classes = "leakguard_message"),
    leakguard_error = function(cause) {
      list(evidence = list(unchecked = list(failed = enc2utf8(conditionMessage(cause)))))
    }
  )
}

recent_checks <- new.env(parent = emptyenv())

# `value` is computed only if it is not among the latest few.
remembered <- function(key, value, most = 16L) {
  if (is.null(recent_checks$values[[key]])) {
    value <- stats::setNames(list(value), key)
    recent_checks$values <- utils::tail(c(recent_checks$values, value), most)
  }
  recent_checks$values[[key]]
}
