# Each shape makes an environment with the table, and with results that calls start from.

new_input <- function(n, p = 10L, column = rnorm, levels = 8L, classes = 0L, as = identity) {
  table <- as.data.frame(replicate(p, column(n), simplify = FALSE), col.names = paste0("x", 1:p))
  signal <- function(x) replace(scale(xtfrm(factor(x)))[, 1L], is.na(x), 0)
  table$k <- sprintf("k%d", sample(levels, n, replace = TRUE))
  table$y <- signal(table$x1) + signal(table$x2)^2 + rnorm(n)
  if (classes > 0L) table$y <- cut(rank(table$y), classes, labels = letters[seq_len(classes)])

  input <- new.env()
  input$table <- as(table)
  input$panel <- as(cbind(table, g = sample(n %/% 10L, n, TRUE), t = sample(n)))
  input$numeric <- classes == 0L
  input$linear <- if (classes > 0L) learner_logistic(1) else learner_ridge(1)
  input$path <- tempfile()
  later <- function(name, value) do.call(delayedAssign, list(name, substitute(value), input, input))
  # nolint start: object_usage_linter. These are evaluated among the names of `input`.
  later("holdout", split_holdout(table, "y", seed = 1))
  later("folds", split_folds(table, "y", seed = 1))
  later("model", fit(linear, table, "y", seed = 1))
  later("forest", fit(learner_forest(20), table, "y", seed = 1))
  later("study", guided_model(table, "y", models = list(linear), seed = 1, ledger = tempfile()))
  later("saved", save_pipeline(forest, tempfile()))
  later("complete", as.data.frame(lapply(table, function(x) replace(x, is.na(x), 0))))
  later("first", utils::head(table, 2000L))
  later("first_complete", utils::type.convert(utils::head(complete, 2000L), as.is = FALSE))
  later("huber", huber_regression(y ~ ., table))
  later("ranger", ranger::ranger(y ~ ., complete, 20, probability = !numeric, verbose = FALSE))
  later("ranger_saved", paste0(path, "r", saveRDS(ranger, paste0(path, "r"), compress = FALSE)))
  # nolint end
  input
}

list(
  "100 rows" = function() new_input(100L),
  "1e6 rows" = function() new_input(1e6),
  "2,000 columns" = function() new_input(1000L, 2000L),
  "Text" = function() new_input(1e5, column = function(n) sample(letters[1:12], n, TRUE)),
  "1e5 levels" = function() new_input(3e5, levels = 1e5),
  "Ties" = function() new_input(1e5, column = function(n) sample(4L, n, TRUE)),
  "20% missing" = function() {
    new_input(1e5, column = function(n) replace(rnorm(n), sample(n, n / 5), NA))
  },
  "20 classes" = function() new_input(1e5, classes = 20L),
  "tibble" = function() new_input(1e5, as = tibble::as_tibble),
  "data.table" = function() new_input(1e5, as = data.table::as.data.table)
)
