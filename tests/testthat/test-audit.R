cars <- function() {
  testthat::skip_if_not_installed("MASS")
  MASS::Cars93
}

test_that("the name rule gives Cars93's two prices, with their Spearman correlations", {
  caught <- target_adjacent_leakage_predictors(cars(), "Price")
  expect_identical(caught$Predictor, c("Max.Price", "Min.Price"))
  expect_identical(unique(paste(caught$Method, caught$Action)), "Spearman block")
  expected <- cor(cars()[caught$Predictor], cars()$Price, method = "spearman")
  expect_equal(caught$Association, as.vector(expected))
  expect_identical(nrow(target_adjacent_leakage_predictors(iris, "Petal.Width")), 0L)
})

test_that("the name rule needs both the name and the association, and spares the past", {
  data <- amounts()
  close <- data$y + data$a / 100
  data <- data.frame(
    price = data$y, price_usd = close, logPrice = close, lprice = close, price_lag1 = close,
    prev_price = close, cost = close, price_guess = data$b
  )
  caught <- target_adjacent_leakage_predictors(data, "price")
  expect_setequal(caught$Predictor, c("price_usd", "logPrice", "lprice"))
})

test_that("each pairing of types has its measure, and a unique label scores nothing", {
  data <- transform(iris, label = paste("row", 1:150), wide = Sepal.Width > 3)
  ranking <- compute_audit(data, "Sepal.Length")$ranking
  adjusted <- summary(lm(rank(Sepal.Length) ~ Species, iris))$adj.r.squared
  expect_equal(ranking$association[ranking$predictor == "Species"], sqrt(adjusted))
  expect_identical(ranking$association[ranking$predictor == "label"], 0)

  two <- transform(droplevels(iris[51:150, ]), code = paste(Species, "code"))
  ranking <- compute_audit(two, "Species", c("Sepal.Width", "code"))$ranking
  auc <- wilcox.test(Sepal.Width ~ Species, two, exact = FALSE)$statistic / 2500
  expect_identical(ranking$method, c("Cramer's V", "Somers' D"))
  expect_equal(ranking$association, c(1, abs(2 * unname(auc) - 1)))
})

test_that("the handbook's call raises exactly one block", {
  audit <- gmb_env$compute_audit(
    data = cars(), target = "Price", predictors = c("Horsepower", "Min.Price", "Max.Price"),
    row_order_meaningful = FALSE, time_index_variable = NULL, seasonal_period = 1,
    ruleset = gmb_ruleset
  )
  expect_length(audit$blocks, 1L)
  expect_identical(audit$blocks[[1L]]$code, "target_adjacent_leakage")
  expect_identical(audit$blocks[[1L]]$title, "Likely target-derived leakage detected")
  expect_match(audit$blocks[[1L]]$message, "Max.Price (0.984), Min.Price (0.974)", fixed = TRUE)
  expect_identical(audit$ranking$verdict, c("block", "block", "ok"))
  expect_identical(tidy(audit), as.data.frame(audit))
  expect_output(print(audit), "93 rows, 3 predictors.*1 block")
})

test_that("gmb_env holds every export", {
  expect_setequal(c(ls(gmb_env), "gmb_env"), getNamespaceExports("leakguard"))
})

test_that("leakage findings do not depend on the order of rows or columns, or on threads", {
  data <- transform(
    amounts(1200L),
    total = y + a + b, band = cut(y, c(0, 15, 30, Inf)), gap = ifelse(y > 25, NA, c)
  )
  rules <- audit_ruleset(sample_rows = 300)
  first <- compute_audit(data, "y", ruleset = rules, threads = 1)
  shuffled <- with_seed(3L, data[sample(nrow(data)), sample(ncol(data))])
  second <- compute_audit(shuffled, "y", ruleset = rules, threads = 3)
  expect_length(first$blocks, 3L)
  expect_identical(second$blocks, first$blocks)
  expect_identical(second$ranking, first$ranking)
})

test_that("a shuffled target gives no leakage finding", {
  data <- cars()
  found <- vapply(1:30, function(seed) {
    target <- c("Price", "Origin", "Type")[seed %% 3L + 1L]
    data[[target]] <- with_seed(seed, sample(data[[target]]))
    sum(as.data.frame(compute_audit(data[seq_len(20L + 2L * seed), ], target))$topic == "leakage")
  }, 0L)
  expect_identical(sum(found), 0L)
})

test_that("degenerate tables are audited without an error", {
  odd <- data.frame(
    none = NA_real_, same = 1, empty = factor(NA), text = "x", huge = c(1e308, -1e308),
    tiny = c(5e-324, 0, 1e-300), step = 1:60, y = c(1:59, NA)
  )
  for (rows in c(1L, 2L, 9L, 60L)) {
    for (target in c("y", "same", "text", "huge", "tiny")) {
      expect_identical(nrow(compute_audit(odd[seq_len(rows), ], target)$ranking), 7L)
    }
  }
  expect_identical(nrow(compute_audit(odd, "y", character())$ranking), 0L)
})

test_that("bad arguments are named", {
  refused <- function(text, ...) {
    expect_error(compute_audit(mtcars, ...), text, class = "leakguard_bad_input")
  }
  refused("`target`", "MPG")
  refused("includes the target", "mpg", c("mpg", "wt"))
  refused("`goal`", "mpg", goal = "fun")
  refused("`ruleset`", "mpg", ruleset = list())
  refused("`seasonal_period`", "mpg", seasonal_period = 2.5)
})
