# Each call is evaluated among the names of a shape's input; those that it needs are made
# beforehand.

timed <- function(ours, peer = NULL, theirs = NULL, suits = TRUE) {
  code <- list(ours = substitute(ours), theirs = substitute(theirs), suits = substitute(suits))
  run <- function(code) if (!is.null(code)) function(input) eval(code, new.env(parent = input))
  c(lapply(code, run), list(peer = peer, needs = all.vars(as.call(c(quote(c), code)))))
}

spearman <- function(table) {
  ranks <- vapply(table, function(x) as.double(data.table::frank(x)), numeric(nrow(table)))
  cor(ranks[, names(table) != "y"], ranks[, "y"])
}

by_recipe <- function(table) {
  recipe <- recipes::recipe(y ~ ., table) |>
    recipes::step_impute_median(recipes::all_numeric_predictors()) |>
    recipes::step_dummy(recipes::all_nominal_predictors())
  prepared <- recipes::bake(recipes::prep(recipe), NULL)
  family <- if (is.factor(table$y)) "multinomial" else "gaussian"
  x <- as.matrix(prepared[names(prepared) != "y"])
  glmnet::glmnet(x, prepared$y, family, alpha = 0, lambda = 1 / nrow(x))
}

by_group <- function(panel, feature) {
  dplyr::mutate(dplyr::arrange(as.data.frame(panel), panel$t), past = feature(.data$x1), .by = "g")
}

# Five folds of plain means, and for classes a column each.
cross_fit <- function(table) {
  level <- collapse::qF(table$k)
  folds <- sample(rep_len(1:5, nrow(table)))
  y <- if (is.factor(table$y)) diag(nlevels(table$y))[table$y, ] else as.matrix(table$y)
  encoded <- y
  for (fold in 1:5) {
    held_out <- folds == fold
    means <- collapse::fmean(y[!held_out, , drop = FALSE], level[!held_out], use.g.names = FALSE)
    encoded[held_out, ] <- means[level[held_out], ]
  }
  encoded
}

by_steps <- function(table) {
  recipe <- recipes::recipe(y ~ ., table) |>
    recipes::step_impute_median(recipes::all_numeric_predictors()) |>
    recipes::step_normalize(recipes::all_numeric_predictors()) |>
    recipes::step_dummy(recipes::all_nominal_predictors(), one_hot = TRUE)
  recipes::prep(recipe)
}

every_constructor <- function() {
  steps <- list(prep_impute(), prep_target_encode(), prep_one_hot(), prep_scale(), prep_select())
  linear <- list(learner_ols(), learner_ridge(), learner_huber())
  stack <- do.call(learner_stack, c(linear, list(learner_forest(), learner_svm(), learner_gp())))
  list(
    do.call(pipeline, c(steps, list(stack))), learner_logistic(), learner_baseline(),
    audit_ruleset(mode = "warn"), gmb_env$availability_class_label("available"),
    predictor_availability_action("available")
  )
}

few_levels <- function(table) length(unique(table$k)) < 100L

# nolint start: object_usage_linter.
list(
  "One pass" = timed(serialize(table, NULL, xdr = FALSE)),
  "`split_holdout()`" = timed(
    split_holdout(table, "y", seed = 1), "rsample", rsample::initial_split(table, strata = "y")
  ),
  "`split_folds()`" = timed(
    split_folds(table, "y", seed = 1), "rsample", rsample::vfold_cv(table, 5, strata = "y")
  ),
  "`split_repeated_holdout()`" = timed(
    split_repeated_holdout(table, "y", seed = 1),
    "rsample", rsample::mc_cv(table, times = 10, strata = "y")
  ),
  "`split_grouped_classification_indices()`" = timed(
    split_grouped_classification_indices(panel, "y", "g", seed = 1),
    "rsample", rsample::group_initial_split(panel, "g")
  ),
  "`as_rset()`" = timed(as_rset(folds, table)),
  "`add_lags()`" = timed(
    add_lags(panel, "x1", 1, "t", "g"), "dplyr", by_group(panel, dplyr::lag)
  ),
  "`add_rolling()`" = timed(
    add_rolling(panel, "x1", 3, "t", "g"),
    "dplyr", by_group(panel, function(x) dplyr::lag(data.table::frollmean(x, 3L))),
    suits = is.numeric(panel$x1)
  ),
  "`mask_target()`, `restore_target()`" = timed(
    with(mask_target(table, "y"), restore_target(data, vault))
  ),
  "`compute_audit()`" = timed(compute_audit(table, "y"), "Spearman", spearman(table)),
  "`target_adjacent_leakage_predictors()`" = timed(target_adjacent_leakage_predictors(table, "y")),
  "`audit_split()`" = timed(
    audit_split(table[holdout$train_idx, ], table[holdout$test_idx, ], "y"),
    "`duplicated()`", duplicated(as.data.frame(table))
  ),
  "`probe_leakage()`" = timed(probe_leakage(function(data) data$x1, table, "y", seed = 1)),
  "`expect_no_leakage()`" = timed(expect_no_leakage(function(data) data$x1, first, "y")),
  "`leakage_cost()`" = timed(
    leakage_cost(table, "y", availability = c(x1 = "post_outcome"), model = linear, seed = 1)
  ),
  "`target_encode()`" = timed(
    target_encode(table, "y", "k", seed = 1), "collapse, fold by fold", cross_fit(table)
  ),
  "`huber_regression()`" = timed(
    huber_regression(y ~ ., table), "MASS", MASS::rlm(y ~ ., table),
    suits = numeric && few_levels(table) && ncol(table) < nrow(table)
  ),
  "`huber_weight_summary()`" = timed(
    huber_weight_summary(huber),
    suits = numeric && few_levels(table) && ncol(table) < nrow(table)
  ),
  "Every constructor and label" = timed(every_constructor(), suits = nrow(table) == 100L),
  "`fit()`, three steps" = timed(
    fit(pipeline(prep_impute(), prep_scale(), prep_one_hot(), learner_baseline()), table, "y"),
    "recipes", by_steps(table),
    suits = few_levels(table)
  ),
  "`fit()`, linear" = timed(fit(linear, table, "y", seed = 1), "recipes, glmnet", by_recipe(table)),
  "`fit()`, 20 trees" = timed(
    fit(learner_forest(20), table, "y", seed = 1), "ranger",
    ranger::ranger(y ~ ., complete, 20, probability = !numeric, verbose = FALSE)
  ),
  "`fit()`, SVM" = timed(
    fit(learner_svm(1, 1 / ncol(first)), first, "y", seed = 1), "e1071",
    e1071::svm(y ~ ., first_complete, probability = !numeric)
  ),
  "`fit()`, GP" = timed(
    fit(learner_gp(3, 1), first, "y", seed = 1), "kernlab",
    kernlab::gausspr(y ~ ., first_complete, kpar = list(sigma = 1 / 18)),
    suits = numeric
  ),
  "`fit()`, stack" = timed(
    fit(learner_stack(linear, learner_forest(20)), first, "y", seed = 1),
    suits = numeric
  ),
  "`fit()`, R learner" = timed(
    fit(learner_custom(function(x, y) mean(y), function(m, x) rep(m, nrow(x))), table, "y"),
    suits = numeric
  ),
  "`predict()`, linear" = timed(predict(model, table)),
  "`predict()`, linear, one row" = timed(predict(model, table[1L, ])),
  "`predict()`, 20 trees, one row" = timed(
    predict(forest, table[1L, ]), "ranger", predict(ranger, complete[1L, ]),
    suits = nrow(table) <= 1e5
  ),
  "`augment()`, linear" = timed(augment(model, table)),
  "`guided_candidates()`" = timed(guided_candidates(table, "y")),
  "`cross_validate()`, linear" = timed(cross_validate(linear, table, folds, seed = 1)),
  "`guided_model()`, linear" = timed(guided_model(table, "y", models = list(linear), seed = 1)),
  "`seal_test()`" = timed(seal_test(table, holdout)),
  "`open_test()`" = timed(open_test(study)),
  "`diagnose()`" = timed(diagnose(study, by = "k")),
  "`permutation_importance()`" = timed(permutation_importance(model, table, seed = 1)),
  "`print()`, study" = timed(capture.output(print(study))),
  "`tidy()`, `glance()`, study" = timed(list(tidy(study), glance(study))),
  "`plot()`, study" = timed(plot(study, if (numeric) "residuals" else "roc")),
  "`save_pipeline()`, 20 trees" = timed(
    save_pipeline(forest, path, overwrite = TRUE), "ranger",
    saveRDS(ranger, path, compress = FALSE),
    suits = nrow(table) <= 1e5
  ),
  "`load_pipeline()`, 20 trees" = timed(
    load_pipeline(saved), "ranger", readRDS(ranger_saved),
    suits = nrow(table) <= 1e5
  ),
  "`write_report()`" = timed(write_report(study, tempfile())),
  "`run_app()`, before a visit" = timed(run_app(table, launch = FALSE))
)
# nolint end
