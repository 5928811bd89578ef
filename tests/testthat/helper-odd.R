# Generates odd data frames and arguments for the exported functions, and judges what comes back.
# bench/studies/odd-inputs.R runs the same cases in greater number.

one_of <- function(...) {
  choices <- list(...)
  choices[[sample.int(length(choices), 1L)]]
}

sometimes <- function(share) stats::runif(1L) < share

plain_columns <- list(
  function(n) stats::rnorm(n), function(n) sample(5L, n, TRUE), function(n) sample(0:1, n, TRUE),
  function(n) sample(c("a", "b", "c"), n, TRUE), function(n) stats::rexp(n) * 100,
  function(n) factor(sample(c("u", "v"), n, TRUE)), function(n) seq_len(n) %/% 3L
)

odd_columns <- list(
  function(n) rep(0, n), function(n) rep("same", n), function(n) rep(NA, n),
  function(n) rep(NA_character_, n), function(n) seq_len(n),
  function(n) sprintf("id%d", seq_len(n)),
  function(n) stats::rnorm(n) * 1e300, function(n) stats::rnorm(n) * 1e-310,
  function(n) 1e15 + sample(3, n, TRUE), function(n) sample(c(-1, 1) * 1.7e308, n, TRUE),
  function(n) sample(c(1, 2, NaN, 3), n, TRUE), function(n) sample(c(1:9, Inf), n, TRUE),
  function(n) c(1e9, stats::rnorm(n))[seq_len(n)],
  function(n) c("rare", rep("usual", n))[seq_len(n)],
  function(n) sample(c(TRUE, FALSE), n, TRUE),
  function(n) sample(c("", " ", "NA", "{x}%s"), n, TRUE),
  function(n) sample(c("1,5", "2,25", "12%"), n, TRUE),
  function(n) sample(c("P1", "p1", "P1 "), n, TRUE),
  function(n) sample(c("\xff", "ok"), n, TRUE),
  function(n) sample(c("caf\u00e9", iconv("caf\u00e9", "UTF-8", "latin1"), "\u65e5"), n, TRUE),
  function(n) factor(sample(c("a", "b"), n, TRUE), c("z", "b", "a")),
  function(n) addNA(factor(sample(c("a", "b", NA), n, TRUE))),
  function(n) ordered(sample(3L, n, TRUE)), function(n) .Date(19000 + sample(9L, n, TRUE)),
  function(n) .POSIXct(1.7e9 + sample(1e5, n), "UTC"),
  function(n) .difftime(stats::runif(n), "days"),
  function(n) I(as.list(seq_len(n))), function(n) matrix(stats::rnorm(2L * n), n, 2L),
  function(n) scale(stats::rnorm(n)), function(n) complex(n), function(n) raw(n),
  function(n) I(stats::rnorm(n)), function(n) sample(c(-1L, 1L) * .Machine$integer.max, n, TRUE)
)

odd_table <- function() {
  n <- one_of(sample(0:3, 1L), 6L, 12L, 30L, 30L, 60L, 60L)
  oddness <- one_of(0.05, 0.1, 0.2, 0.6)
  column <- function(name) {
    made <- do.call(one_of, if (sometimes(oddness)) odd_columns else plain_columns)(n)
    if (sometimes(oddness) && !is.raw(made)) made[sample.int(n, n %/% 4L)] <- NA
    made
  }
  names <- c(
    "y", "g", "t", "a", one_of("b", "50%s off %d {x}", "y_lag1", "log y", "row", "id", "...")
  )
  columns <- lapply(stats::setNames(names, names), column)
  if (sometimes(0.6)) columns$t <- sample.int(15L, n, TRUE)
  if (sometimes(0.6)) columns$g <- sample.int(12L, n, TRUE)
  if (sometimes(0.1)) columns$a <- columns$y
  if (sometimes(0.02)) names(columns)[5L] <- one_of("a", "", NA)
  kept <- if (sometimes(0.1)) seq_len(sample.int(4L, 1L)) else 1:5
  structure(columns[kept], class = "data.frame", row.names = .set_row_names(n))
}

odd_value <- function() {
  one_of(
    NULL, NA, NA_character_, NaN, -1, 0, 1, 2.5, 1e18, Inf, "", "y", "nope", c("a", "g"),
    character(),
    TRUE, list(), list(1), 1:3, factor("y"), sum, data.frame(), matrix(1:4, 2L), Sys.Date(), "\xff"
  )
}

# Calls `.f`, now and then with one of its arguments replaced by an odd value.
oddly <- function(.f, ...) {
  arguments <- list(...)
  if (sometimes(0.12)) {
    # `object` picks the method, and an odd path could write outside the temporary folder.
    free <- setdiff(names(formals(.f)), c("...", "object", "ledger", "dir", "path"))
    if (length(free)) arguments[do.call(one_of, as.list(free))] <- list(odd_value())
  }
  do.call(.f, arguments)
}

# Mostly one that suits the target, so that the fit gets past its first check.
odd_learner <- function(table) {
  task <- if (is.numeric(table$y) && !all(table$y %in% c(0, 1, NA))) {
    "regression"
  } else {
    "classification"
  }
  learner <- any_learner()
  if (task %in% learner$tasks || sometimes(0.1)) learner else odd_learner(table)
}

any_learner <- function() {
  one_of(
    function() learner_baseline(), function() learner_ols(), function() learner_huber(),
    function() oddly(learner_ridge, penalty = c(0, 1)), function() oddly(learner_logistic),
    function() oddly(learner_forest, trees = 5), function() oddly(learner_forest, trees = 5),
    function() oddly(learner_svm, cost = 1, gamma = 0.5),
    function() oddly(learner_gp, lengthscale = 1), function() oddly(learner_elastic_net),
    function() learner_stack(learner_forest(trees = 3), learner_svm(cost = 1, gamma = 1)),
    function() {
      oddly(learner_custom, fit = function(x, y) y[1L], predict = function(m, x) rep(m, nrow(x)))
    }
  )()
}

odd_pipeline <- function(table) {
  steps <- list(prep_impute, prep_scale, prep_one_hot, prep_target_encode, prep_select)
  steps <- c(steps, prep_dates, prep_pca, prep_rebalance)
  do.call(
    pipeline, c(lapply(sample(steps, one_of(0L, 0L, 1L, 2L)), oddly), list(odd_learner(table)))
  )
}

# Calls `.f` on the table with a declaration, and a seed if it takes one.
declared <- function(.f, table, ...) {
  roles <- list(group_variable = "g", time_index_variable = "t")[c(sometimes(0.3), sometimes(0.25))]
  seed <- if (any(c("seed", "...") %in% names(formals(.f)))) list(seed = 1L)
  do.call(oddly, c(list(.f, ..., data = table, target = "y"), roles, seed))
}

odd_study <- function(table) {
  goal <- one_of("prediction", "prediction", "explanation_confirmation")
  models <- list(model = one_of(learner_forest(trees = 5), odd_pipeline(table)))
  declared(guided_model, table, goal = goal, models = models, ledger = tempfile())
}

odd_calls <- list(
  audit = function(table) declared(compute_audit, table, row_order_meaningful = sometimes(0.3)),
  names = function(table) oddly(target_adjacent_leakage_predictors, data = table, target = "y"),
  ruleset = function(table) oddly(audit_ruleset),
  availability = function(table) {
    list(
      oddly(predictor_availability_action, status = "post_outcome", goal = "prediction"),
      oddly(availability_class_label, status = "post_outcome")
    )
  },
  audit_split = function(table) {
    oddly(
      audit_split, train = table, test = one_of(table, odd_table()), target = "y",
      group_variable = "g"
    )
  },
  holdout = function(table) declared(split_holdout, table, validation_fraction = one_of(0, 0.1)),
  folds = function(table) declared(split_folds, table, k = 3),
  holdouts = function(table) declared(split_repeated_holdout, table, repeats = 2),
  grouped = function(table) {
    oddly(split_grouped_classification_indices, data = table, target = "y", group_variable = "g")
  },
  lags = function(table) {
    oddly(one_of(add_lags, add_rolling), data = table, columns = "a", time_index_variable = "t")
  },
  vault = function(table) {
    masked <- oddly(mask_target, data = table, target = "y", id = one_of(NULL, "g"))
    oddly(restore_target, data = masked$data, vault = masked$vault)
  },
  encode = function(table) {
    declared(target_encode, table, columns = "a", new_data = one_of(NULL, odd_table()))
  },
  huber = function(table) {
    fitted <- oddly(huber_regression, formula = one_of(y ~ ., y ~ a, y ~ a * t), data = table)
    list(
      summary(fitted), tidy(fitted), oddly(huber_weight_summary, fit = fitted),
      predict(fitted, table)
    )
  },
  fit = function(table) {
    model <- declared(fit.leakguard_pipeline, table, object = odd_pipeline(table))
    path <- tempfile()
    on.exit(unlink(path))
    oddly(save_pipeline, x = model, path = path)
    type <- if (sometimes(0.8)) "response" else one_of("prob", "sd", "decision", "contributions")
    list(
      model, tidy(model),
      oddly(
        predict.leakguard_model, object = load_pipeline(path),
        new_data = one_of(table, table, odd_table()), type = type
      )
    )
  },
  compare = function(table) {
    splits <- declared(split_folds, table, k = 2)
    compared <- oddly(
      cross_validate, models = odd_pipeline(table), data = table, splits = splits,
      nested = sometimes(0.2)
    )
    list(compared, oddly(diagnose, x = compared, by = "a", data = table))
  },
  seal = function(table) {
    seal <- oddly(
      seal_test, data = table, split = declared(split_holdout, table), ledger = tempfile()
    )
    final <- oddly(open_test, seal = seal, model = fit(odd_learner(table), seal$development, "y"))
    list(final, diagnose(final), oddly(permutation_importance, x = final, repeats = 2))
  },
  study = function(table) {
    study <- odd_study(table)
    final <- if (!is.null(study$seal)) open_test(study)
    list(study, oddly(permutation_importance, x = study, repeats = 2), final)
  },
  candidates = function(table) oddly(guided_candidates, data = table, target = "y"),
  probe = function(table) {
    fn <- one_of(
      identity, function(data) seq_len(nrow(data)), function(data) rev(data),
      function(data) stop("no")
    )
    declared(probe_leakage, table, fn = fn)
  },
  cost = function(table) declared(leakage_cost, table, model = learner_forest(trees = 3), k = 2),
  report = function(table) {
    study <- odd_study(table)
    dir <- tempfile()
    on.exit(unlink(dir, recursive = TRUE))
    # Drawing takes far longer than all else.
    if (sometimes(0.1)) oddly(write_report, x = study, dir = dir) else ggplot2::autoplot(study)$data
  }
)

# Whether a result holds a `NaN` that it did not merely copy from the input.
has_nan <- function(x) {
  copied <- c("data", "development", "new_data", "worst", "settings", "vault")
  if (is.list(x)) {
    parts <- unclass(x)
    any(vapply(parts[!rlang::names2(parts) %in% copied], has_nan, NA))
  } else {
    is.double(x) && any(is.nan(x))
  }
}

# "result" or "classed error"; anything else describes a fault.
odd_outcome <- function(case) {
  withr::local_seed(case)
  name <- names(odd_calls)[case %% length(odd_calls) + 1L]
  attempt <- function() {
    table <- odd_table()
    result <- odd_calls[[name]](table)
    utils::capture.output(print(result))
    echoes_input <- name %in% c("lags", "vault") && has_nan(table)
    if (!echoes_input && has_nan(result)) paste0(name, ": silent NaN") else "result"
  }
  fault <- function(cause) paste0(name, ": ", iconv(conditionMessage(cause), "UTF-8", "ASCII", "?"))
  tryCatch(
    suppressMessages(suppressWarnings(attempt())),
    leakguard_internal = fault, leakguard_error = function(cause) "classed error", error = fault
  )
}

# Changes a stored model's body and signs it again, so that the decoder itself is reached.
damaged_outcome <- function(model, new_data, case) {
  withr::local_seed(case)
  body <- model$payload[-(1:16)]
  at <- sample.int(min(length(body), one_of(200L, 2000L, length(body))), one_of(1L, 1L, 2L, 8L))
  body <- one_of(
    replace(body, at, as.raw(sample(0:255, length(at), TRUE))),
    replace(body, at, as.raw(one_of(0L, 1L, 127L, 255L))),
    replace(body, at, xor(body[at], as.raw(2^sample(0:7, 1L)))),
    body[-at], body[seq_len(at[1L])], append(body, rep(as.raw(255L), 8L), at[1L])
  )
  # The checksum is made anew, and the header keeps the model's format.
  model$payload <- c(model$payload[1:8], core(rs_pack_bytes, body)[-(1:8)])
  type <- one_of("response", "response", "sd", "decision")
  tryCatch(
    if (anyNA(suppressWarnings(predict(model, new_data, type)))) {
      "missing predictions"
    } else {
      "result"
    },
    leakguard_internal = conditionMessage, leakguard_error = function(cause) "classed error",
    error = conditionMessage
  )
}

stored_models <- function(folder) {
  lapply(list.files(folder, "\\.leakguard$", full.names = TRUE), load_pipeline)
}
