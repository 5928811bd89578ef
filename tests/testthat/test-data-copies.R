copied_rows <- function(predictors, ...) {
  split_holdout(cbind(predictors, y = seq_len(nrow(predictors))), "y", seed = 1, ...)$n_copies
}

test_that("real copies stay on one side, identifiers and awkward columns aside", {
  source <- sample(c(1:200, 1:60))
  data <- data.frame(a = rnorm(200), b = replace(rnorm(200), 1:9, c(NA, Inf, 0)))[source, ]
  data <- transform(data, id = 1:260, code = paste0("r", 260:1), y = rnorm(260))
  data$notes <- as.list(1:260)
  for (sides in as.list(split_folds(data, "y", seed = 1))) {
    expect_length(on_both_sides(source, sides), 0)
    expect_identical(sort(c(sides$train_idx, sides$test_idx)), 1:260)
  }
  expect_output(print(split_holdout(data, "y", seed = 1)), "originals: 60 rows")
  loose <- split_holdout(data, "y", seed = 1, group_copies = FALSE)
  expect_gt(length(on_both_sides(source, loose)), 0)
})

test_that("copies are found in discrete, rounded and resampled data", {
  withr::local_seed(2)
  flags <- as.data.frame(matrix(runif(500 * 30) < 0.5, 500))
  expect_identical(copied_rows(flags[c(1:500, 1:20), ]), 20L)
  expect_identical(copied_rows(rbind(iris, iris)), 151L)
  expect_identical(copied_rows(mtcars[c(1:32, 3), ]), 1L)
  drawn <- sample(300, replace = TRUE)
  resampled <- data.frame(a = rnorm(300), b = rnorm(300))[drawn, ]
  expect_identical(copied_rows(resampled), sum(duplicated(drawn)))
  expect_identical(copied_rows(data.frame(a = rnorm(100)[c(1:100, 1:10)])), 10L)
})

test_that("rows that coincide because columns are few, discrete or correlated are not copies", {
  withr::local_seed(3)
  columns <- function(p, draw) as.data.frame(replicate(p, draw()))
  trait <- runif(1500) < 0.5
  level <- rnorm(1500)
  dose <- sample(100, 600, replace = TRUE)
  tables <- list(
    few = columns(3, function() sample(5, 800, replace = TRUE)),
    flags = columns(14, function() runif(1500) < 0.5),
    sparse = columns(40, function() runif(1500) < 0.03),
    one_trait = columns(20, function() xor(trait, runif(1500) < 0.05)),
    ratings = columns(10, function() round(level + rnorm(1500, sd = 0.3))),
    rounded = columns(2, function() round(rnorm(1500), 1)),
    transforms = data.frame(dose, dose^2, log(dose), dose %% 7),
    products = columns(6, function() rnorm(30))[sample(30, 900, replace = TRUE), ]
  )
  for (name in names(tables)) {
    expect_gt(anyDuplicated(tables[[name]]), 0)
    expect_identical(copied_rows(tables[[name]]), 0L, label = name)
  }
})

test_that("copies join the declared groups, unless that would leave one group", {
  withr::local_seed(4)
  data <- data.frame(g = rep(1:20, each = 5), a = rnorm(100), b = rnorm(100), y = 1:100)
  data[100, c("a", "b")] <- data[1, c("a", "b")]
  groups <- read_dataset(data, declare(data, "y", "g"), c("a", "b"))$structure$groups
  expect_identical(which(groups == groups[1]), c(1:5, 96:100))
  crossed <- transform(data, g = rep(1:5, each = 20), a = a[1:20], b = b[1:20])
  expect_warning(
    folds <- split_folds(crossed, "y", group_variable = "g"),
    class = "leakguard_copies_across_groups"
  )
  expect_identical(folds$n_test, rep(20L, 5))
})

test_that("under time a later copy is not tested, but a panel is left alone", {
  withr::local_seed(5)
  source <- c(1:95, 1:5)
  data <- data.frame(a = rnorm(95)[source], b = rnorm(95)[source], t = 1:100, y = 1:100)
  split <- split_holdout(data, "y", time_index_variable = "t", seed = 1)
  expect_length(on_both_sides(source, split), 0)
  expect_identical(split$n_cost, 5L)
  panel <- transform(data, a = a[1:20], b = b[1:20], t = rep(1:5, each = 20))
  expect_identical(split_holdout(panel, "y", time_index_variable = "t")$test_idx, 81:100)
})

measurements <- function(n, p) as.data.frame(matrix(rnorm(n * p), n))

test_that("copies stay on one side however often they repeat, and with noise added", {
  withr::local_seed(6)
  for (case in list(c(40, 30, 0), c(100, 4, 0.03), c(2000, 3, 0.01))) {
    source <- sample(rep(seq_len(case[1]), case[2]))
    data <- measurements(case[1], 6)[source, ]
    data[1:5] <- data[1:5] + rnorm(5 * nrow(data), sd = case[3])
    expect_length(on_both_sides(source, split_holdout(data, "V6", seed = 1)), 0)
    # With targets of their own, they are observations of one thing.
    data$V6 <- rnorm(nrow(data))
    expect_identical(split_holdout(data, "V6", seed = 1)$n_copies, 0L)
  }
})

test_that("in coarse columns an oversampled class is copies, and a concentrated one is not", {
  withr::local_seed(7)
  data <- as.data.frame(matrix(sample(4, 1200, TRUE), 300))
  source <- c(1:300, sample(20, 260, TRUE))
  split <- split_holdout(cbind(data, y = 1:300 <= 20)[source, ], "y", seed = 1)
  expect_length(on_both_sides(source, split), 0)
  expect_identical(split_holdout(transform(data, y = V1 + V2 > 6), "y")$n_copies, 0L)
})

test_that("interpolated rows are in no part", {
  withr::local_seed(8)
  for (p in c(2, 8)) {
    real <- measurements(300, p)
    from <- sample(30, 240, TRUE)
    to <- apply(as.matrix(dist(real[1:30, ])), 1, order)[cbind(sample(2:6, 240, TRUE), from)]
    made <- real[from, ] + runif(240) * (real[to, ] - real[from, ])
    data <- cbind(rbind(real, made), y = rep(c("rare", "common", "rare"), c(30, 270, 240)))
    split <- split_holdout(data, "y", seed = 1)
    expect_identical(sort(c(split$train_idx, split$test_idx)), 1:300)
    expect_identical(split$n_synthetic, 240L)
    expect_identical(sum(split_folds(data, "y", seed = 1)$n_test), 300L)
    expect_identical(split_holdout(data, "y", group_copies = FALSE)$n_synthetic, 0L)
  }
})

test_that("rows that are in line by design, or filled in, are not synthetic", {
  withr::local_seed(9)
  filled <- function() stats::approx(rnorm(30), n = 300)$y
  x <- rnorm(300)
  tables <- list(
    grid = expand.grid(a = seq(0, 1, length.out = 100), b = 1:3 / 7),
    units = data.frame(x, 1.8 * x + 32, z = rnorm(300)),
    line = data.frame(x, 1.8 * x + 32),
    filled = data.frame(a = filled(), b = filled(), c = filled())
  )
  for (name in names(tables)) {
    for (y in list(rnorm(300), runif(300) < 0.4)) {
      expect_identical(split_holdout(cbind(tables[[name]], y), "y")$n_synthetic, 0L, label = name)
    }
  }
})
