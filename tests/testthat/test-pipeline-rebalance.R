rare_class <- function(n, seed = 1) {
  withr::with_seed(seed, {
    table <- data.frame(a = rnorm(n), b = rnorm(n), k = sample(c("u", "v"), n, TRUE))
    transform(table, y = factor(runif(n) < plogis(table$a - 2.5), labels = c("no", "yes")))
  })
}

test_that("each method evens out the training rows, and no others", {
  table <- rare_class(300)
  counts <- as.vector(table(table$y))
  sizes <- function(...) as.vector(table(prepared_by(prep_rebalance(...), train = table)$y))
  expect_equal(sizes(), counts[c(2, 2)])
  expect_equal(sizes(ratio = 0.5), c(2, 1) * counts[2])
  expect_equal(sizes("up"), counts[c(1, 1)])
  expect_equal(sizes("smote"), counts[c(1, 1)])

  log <- new.env()
  spy <- pipeline(prep_rebalance("up"), spy_learner(log))
  cross_validate(spy, table, split_folds(table, "y", k = 3, seed = 1), seed = 1)
  for (call in log$calls) expect_false(any(call$new_x$a %in% call$x$a))
  expect_identical(sort(unlist(lapply(log$calls[1:3], \(call) call$new_x$a))), sort(table$a))
})

test_that("a SMOTE row lies between a row of its class and the nearest other", {
  table <- data.frame(a = c(1, 2, 50, 52, 101:140), y = factor(rep(c("rare", "usual"), c(4, 40))))
  seen <- prepared_by(prep_rebalance("smote", neighbours = 1), train = table)
  made <- seen$x$a[seen$y == "rare"]
  expect_true(all((made >= 1 & made <= 2) | (made >= 50 & made <= 52)))
  expect_length(unique(made), 40L)
})

test_that("probabilities are those of the real mix", {
  table <- rare_class(4000)
  for (method in c("down", "up", "smote")) {
    model <- fit(pipeline(prep_rebalance(method), learner_logistic()), table, "y", seed = 1)
    expect_lt(mean(abs(predict(model, table, "prob")[, "yes"] - plogis(table$a - 2.5))), 0.02)
  }
  shares <- learner_custom(
    function(x, y) proportions(table(y)),
    function(model, x) matrix(model, nrow(x), 2L, byrow = TRUE, dimnames = list(NULL, names(model)))
  )
  for (learner in list(shares, learner_boost())) {
    model <- fit(pipeline(prep_rebalance(), learner), table, "y", seed = 1)
    predicted <- predict(model, table, "prob")[, "yes"]
    expect_equal(mean(predicted), mean(table$y == "yes"), tolerance = 0.2)
  }
})

test_that("it needs classes and a sound ratio", {
  numeric <- pipeline(prep_rebalance(), learner_ols())
  expect_error(fit(numeric, cars, "dist"), "classes", class = "leakguard_bad_input")
  expect_error(prep_rebalance(ratio = 0), "`ratio`", class = "leakguard_bad_input")
})

test_that("with case weights, probabilities are those of the weighted mix", {
  table <- rare_class(3000)
  table$w <- ifelse(table$y == "yes", 3, 1) * (1 + (table$b > 0))
  model <- fit(pipeline(prep_rebalance(), learner_logistic()), table, "y", weights = "w", seed = 1)
  expected <- plogis(table$a - 2.5 + log(3))
  expect_lt(mean(abs(predict(model, table, "prob")[, "yes"] - expected)), 0.03)
})
