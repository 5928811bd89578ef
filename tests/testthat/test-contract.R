# What every step, learner and kind of split must satisfy.

every_step <- list(
  prep_impute(c("median", "mean"), indicators = TRUE),
  prep_target_encode("ward"), prep_one_hot(), prep_scale(),
  prep_pca(columns = c("dose", "age")), prep_select(5)
)

learners_for <- function(table) {
  either <- list(
    baseline = learner_baseline(), forest = learner_forest(trees = 10),
    svm = learner_svm(cost = 1, gamma = 0.1), elastic_net = learner_elastic_net(folds = 2),
    boost = learner_boost(learning_rate = 0.5)
  )
  if (is.factor(table$y)) {
    c(either, list(
      logistic = learner_logistic(c(1, 10)),
      smote = pipeline(prep_rebalance("smote"), learner_logistic(1))
    ))
  } else {
    c(either, list(
      ols = learner_ols(), ridge = learner_ridge(c(1, 10)), huber = learner_huber(),
      gp = learner_gp(lengthscale = 3, noise = 0.5),
      stack = learner_stack(learner_ridge(c(1, 10)), learner_forest(trees = 10))
    ))
  }
}

every_kind_of_split <- function(table) {
  table$east <- rep(1:10, 12)
  table$north <- rep(1:12, each = 10)
  table$rater <- rep_len(1:13, nrow(table))
  table$known <- table$day + rep_len(0:2, nrow(table))
  folds <- function(..., k = 2) split_folds(table, "y", k = k, seed = 1, ...)
  list(table = table, splits = list(
    plain = folds(), repeated = folds(repeats = 2), grouped = folds(group_variable = "person"),
    timed = folds(time_index_variable = "day"),
    both = folds(group_variable = "person", time_index_variable = "day", known_groups = FALSE),
    late = folds(time_index_variable = "day", outcome_time_variable = "known"),
    ordered = folds(row_order = TRUE, gap = 2),
    # Poisoned rows are copies, which would chain the groups that they share with training rows.
    crossed = folds(group_variable = list("person", "rater"), k = 9, group_copies = FALSE)[1:2],
    buffered = folds(
      coordinates = c("east", "north"), block_size = 3, buffer = 1, k = 6, group_copies = FALSE
    )[1:2],
    spatial = folds(coordinates = c("east", "north"), block_size = 3),
    holdouts = split_repeated_holdout(table, "y", repeats = 2, group_variable = "person", seed = 1)
  ))
}

predictors <- c("dose", "age", "site", "ward")

# Runs the core on a poisoned table, past the check that splits meet the data they were made on.
held_out_predictions <- function(model, table, splits) {
  problem <- new_problem(table, split_declaration(splits), predictors, NULL, NULL, NULL)
  goal <- list(compare = list(nested = FALSE))
  models <- with_baseline_last(list(model = model))
  answer <- run_study(problem, table, models, goal, splits, 2, 1L, NULL)$answer
  values <- matrix(answer$predictions$values, answer$predictions$n_rows)
  values[seq_along(answer$held_out[[1L]]), , drop = FALSE]
}

test_that("poisoning held-out rows changes no prediction of the other held-out rows", {
  for (table in list(visits(), with_classes(visits(), 3))) {
    made <- every_kind_of_split(table)
    for (splits in made$splits) {
      tested <- splits[[1]]$test_idx
      unused <- setdiff(seq_len(nrow(table)), splits[[1]]$train_idx)
      poisoned <- made$table
      poisoned$y[unused] <- if (is.factor(table$y)) "a" else 1e6
      poisoned[setdiff(unused, tested[1:5]), predictors] <- list(1e6, -1e6, "poison", "A")
      poisoned$dose[tested[-(1:5)]] <- 1e6 + seq_along(tested[-(1:5)])
      for (learner in learners_for(table)) {
        # Tuning inside a stack is all on training rows, so the pick cannot differ either.
        model <- learner_stack(pipeline(!!!every_step, learner), learner_baseline())
        expect_identical(
          held_out_predictions(pipeline(model), poisoned, splits)[1:5, ],
          held_out_predictions(pipeline(model), made$table, splits)[1:5, ]
        )
      }
    }
  }
})

test_that("a spy never trains on a row, entity or time that it then predicts", {
  made <- every_kind_of_split(visits())
  table <- cbind(made$table, id = seq_len(nrow(made$table)))
  for (kind in names(made$splits)) {
    log <- new.env()
    spy <- pipeline(prep_target_encode("ward"), spy_learner(log, knob = 1:2))
    models <- list(spy = spy, stack = learner_stack(spy, learner_ols()))
    cross_validate(
      models, table, made$splits[[kind]], c("id", "ward"),
      nested = TRUE, inner_folds = 2, seed = 1
    )
    expect_gt(length(log$calls), 10L)
    overlaps <- vapply(log$calls, function(call) {
      train <- table[call$x$id, ]
      test <- table[call$new_x$id, ]
      offered <- unique(call$folds[!is.na(call$folds)])
      divided <- vapply(offered, function(fold) {
        inner_train <- attr(call$folds, "train")[[fold]] %||% which(call$folds != fold)
        any(train$person[call$folds %in% fold] %in% train$person[inner_train])
      }, NA)
      c(
        row = any(test$id %in% train$id), target = !identical(call$y, train$y),
        person = any(test$person %in% train$person) || any(divided),
        day = max(train$day) >= min(test$day), known = max(train$known) > min(test$day),
        order = max(train$id) + 2 >= min(test$id), rater = any(test$rater %in% train$rater),
        near = any(outer(train$east, test$east, "-")^2 + outer(train$north, test$north, "-")^2 <= 1)
      )
    }, logical(8L))
    kept_apart <- c(
      "row", "target", if (kind %in% c("grouped", "both", "holdouts", "crossed")) "person",
      if (kind %in% c("timed", "both", "late")) "day",
      switch(kind, late = "known", ordered = "order", crossed = "rater", buffered = "near")
    )
    expect_false(any(overlaps[kept_apart, ]), label = kind)
  }
})

test_that("results do not depend on threads, batch, column order, encoding or storage", {
  for (table in list(visits(), with_classes(visits(), 3))) {
    table$ward[table$ward == "A"] <- "caf\u00e9"
    shuffled <- rev(table)
    shuffled$ward <- iconv(table$ward, "UTF-8", "latin1")
    shuffled$site <- factor(table$site, c("d", "b", "c", "a"))
    type <- if (is.factor(table$y)) "prob" else "response"
    for (learner in learners_for(table)) {
      fitted <- function(data, threads) {
        model <- pipeline(!!!every_step, learner)
        fit(model, data, "y", group_variable = "person", seed = 1, threads = threads)
      }
      model <- fitted(table, 1)
      batch <- as.matrix(predict(model, table, type))
      stored <- unserialize(serialize(fitted(shuffled, 3), NULL))
      expect_identical(as.matrix(predict(stored, shuffled, type)), batch)
      expect_identical(as.matrix(predict(model, shuffled[7, ], type)), batch[7, , drop = FALSE])
      expect_identical(NROW(predict(model, table[0, ], type)), 0L)
    }
  }
})

test_that("a candidate scores the same alone as among others", {
  table <- visits()
  splits <- split_folds(table, "y", k = 3, group_variable = "person", seed = 1)
  together <- cross_validate(learners_for(table)[-1], table, splits, seed = 1)$scores
  for (name in c("ols", "forest", "svm", "stack")) {
    alone <- cross_validate(learners_for(table)[name], table, splits, seed = 1)$scores
    expect_identical(alone$value[alone$model == name], together$value[together$model == name])
  }
})

test_that("a level that only held-out rows have gets no column in training", {
  table <- data.frame(k = c("new", rep(c("a", "b"), 10)), y = sin(1:21))
  log <- new.env()
  spy <- pipeline(prep_one_hot(), spy_learner(log))
  cross_validate(spy, table, split_folds(table, "y", k = 3, seed = 1), seed = 1)
  widths <- vapply(log$calls, function(call) c(ncol(call$x), sum(colSums(call$x) > 0)), integer(2))
  expect_identical(widths[1L, ], widths[2L, ])
  expect_true(2L %in% widths)
})
