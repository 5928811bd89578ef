test_that("a seal shows the development rows and no test target", {
  data <- data.frame(x = sqrt(1:50), y = 7000 + 1:50)
  split <- split_holdout(data, "y", train_fraction = 0.6, validation_fraction = 0.2, seed = 1)
  seal <- seal_test(data, split)
  expect_identical(seal$development, data[-split$test_idx, ])
  shown <- c(capture.output(seal, str(seal), unclass(seal)), rapply(unclass(seal), as.character))
  is_shown <- function(value) any(grepl(value, shown, fixed = TRUE))
  expect_identical(which(!vapply(data$y, is_shown, NA)), split$test_idx)
})

test_that("a seal refuses other data and other kinds of split", {
  data <- linear_table(101)
  expect_error(seal_test(data[-1, ], split_holdout(data, "y")), class = "leakguard_other_data")
  expect_error(seal_test(data, split_folds(data, "y")), "`split`", class = "leakguard_bad_input")
  seal <- seal_of(data)
  seal$sealed <- seal$sealed[1:40]
  expect_error(open_with(seal), class = "leakguard_bad_payload")
})

test_that("a model that trained on even one sealed row is refused, with or without row names", {
  for (data in list(linear_table(102), discrete_table(103))) {
    split <- split_holdout(data, "y", seed = 1)
    other <- split_holdout(data, "y", seed = 2)
    seal <- seal_test(data, split)
    tainted <- list(
      seq_len(nrow(data)), split$test_idx, c(split$train_idx, split$test_idx[1]), other$train_idx
    )
    for (rows in tainted) {
      expect_breach(seal, fit_on(data[rows, ]))
      expect_breach(seal, fit_on(renumbered(data[rev(rows), 3:1])))
    }
    expect_breach(seal, fit_on(data[c(split$train_idx[1:40], split$test_idx[1]), ]))
    expect_false(open_with(seal)$second_look)
  }
})

test_that("a row that merely equals a sealed one is not that row", {
  data <- discrete_table(104)
  development <- seal_of(data)$development
  upsampled <- development[c(seq_len(nrow(development)), 1:5), ]
  innocent <- list(
    renumbered(development), renumbered(development[100:1, ]), development[1:100, ], upsampled,
    renumbered(rbind(development, development)), discrete_table(105, n = 1000L)
  )
  for (rows in innocent) {
    expect_s3_class(open_test(seal_of(data, ledger = tempfile()), fit_on(rows)), "leakguard_test")
  }
})

test_that("a large model keeps 12 bytes a row, and is refused for one sealed row", {
  data <- linear_table(106, n = 40000L)
  split <- split_holdout(data, "y", seed = 1)
  seal <- seal_test(data, split, tempfile())
  fit_rows <- function(rows) fit_on(renumbered(data[rows, ]))
  expect_breach(seal, fit_rows(c(split$train_idx[1:20000], split$test_idx[1])))
  models <- lapply(list(c(split$train_idx, split$test_idx[1:3]), 1:30000), fit_rows)
  clean <- fit_on(renumbered(data[split$train_idx[-1], ]), intervals = FALSE)
  expect_lt(length(serialize(clean, NULL)), 12 * 32000 + 10000)
  for (model in models) expect_breach(seal, model)
  expect_s3_class(open_test(seal, clean), "leakguard_test")
})

test_that("other rows of a sealed entity are refused", {
  data <- cbind(linear_table(107), id = rep(1:20, 5))
  split <- split_holdout(data, "y", group_variable = "id", seed = 1)
  seal <- seal_test(data, split)
  extended <- function(id) rbind(seal$development, cbind(linear_table(108, n = 1L), id = id))
  sealed_id <- data$id[split$test_idx[1]]
  expect_breach(seal, fit_on(extended(sealed_id), group_variable = "id"), "sealed_entities")
  expect_breach(seal, fit_on(extended(sealed_id), predictors = "x1"), "sealed_entities")
  expect_breach(seal, fit_on(extended(sealed_id)[c("x1", "y")]), "undeclared_rows")
  expect_s3_class(open_test(seal, fit_on(extended(99), group_variable = "id")), "leakguard_test")
})

test_that("later rows, and rows in the gap, are refused", {
  data <- cbind(linear_table(109), day = as.Date("2024-01-01") + 1:100)
  split <- split_holdout(data, "y", time_index_variable = "day", gap = 5)
  seal <- seal_test(data, split)
  fit_in_time <- function(rows) fit_on(rows, time_index_variable = "day")
  extended <- function(day) rbind(seal$development, cbind(linear_table(110, n = 1L), day = day))
  expect_breach(seal, fit_in_time(extended(as.Date("2025-01-01"))), "later_rows")
  expect_breach(seal, fit_in_time(data[-split$test_idx, ]), "left_out_rows")
  expect_s3_class(open_test(seal, fit_in_time(extended(as.Date("2020-01-01")))), "leakguard_test")
})

test_that("a seal survives saving, a tibble, and columns that no model could read", {
  skip_if_not_installed("tibble")
  data <- tibble::tibble(linear_table(111), nested = as.list(1:100), wild = c(Inf, 1:99))
  path <- withr::local_tempfile()
  saveRDS(seal_of(data), path)
  seal <- readRDS(path)
  expect_s3_class(seal$development, "tbl_df")
  expect_breach(seal, fit_on(data, predictors = "x1"))
  expect_identical(nrow(open_test(seal, fit_on(seal$development, predictors = "x1"))$data), 20L)
})

test_that("splits and fits of the development rows obey the seal's declaration", {
  data <- transform(linear_table(950, 200L), g = rep(1:40, 5), day = rep(1:50, each = 4))
  grouped <- seal_of(data, group_variable = "g")$development
  folds <- split_folds(grouped, "y", seed = 1)
  for (split in as.list(folds)) {
    expect_length(intersect(grouped$g[split$train_idx], grouped$g[split$test_idx]), 0L)
  }
  expect_identical(fit_on(grouped)$predictors, c("x1", "x2", "day"))
  expect_identical(fit_on(grouped[grouped$x1 > -1, ])$declaration$group_variable, "g")
  expect_identical(
    target_encode(grouped, "y", "day", seed = 1)$data$day,
    target_encode(data[row.names(grouped), ], "y", "day", group_variable = "g", seed = 1)$data$day
  )
  grouped$g <- NULL
  expect_null(fit_on(grouped)$declaration$group_variable)

  seal <- seal_of(
    data,
    group_variable = "g", time_index_variable = "day", known_groups = TRUE, gap = 2
  )
  kept <- c("group_variable", "time_index_variable", "known_groups", "gap")
  expect_identical(split_folds(seal$development, "y")$declaration[kept], seal$declaration[kept])
  expect_identical(split_folds(seal$development, "y", gap = 3)$declaration$gap, 3)
  expect_output(print(seal), "obey `g` and `day`")
  expect_null(attr(seal_of(data)$development, "leakguard_declaration"))
})

test_that("the audits and the probe obey the seal's declaration too", {
  data <- transform(linear_table(951, 200L), patient_id = rep(1:40, 5), day = rep(1:50, each = 4))
  codes <- function(audit) as.data.frame(audit)$code
  halves <- function(rows) audit_split(rows[c(TRUE, FALSE), ], rows[c(FALSE, TRUE), ], "y")
  grouped <- seal_of(data, group_variable = "patient_id")$development
  expect_true("undeclared_group" %in% codes(compute_audit(data, "y")))
  expect_false("undeclared_group" %in% codes(compute_audit(grouped, "y")))
  expect_true("shared_groups" %in% codes(audit_split(grouped[1:80, ], grouped[-(1:80), ], "y")))

  dated <- seal_of(data, time_index_variable = "day")$development
  expect_true("time_overlap" %in% codes(halves(dated)))
  next_value <- function(rows) c(rows$x1[-1L], 0)
  expect_identical(
    probe_leakage(next_value, dated, "y", seed = 1),
    probe_leakage(next_value, data[row.names(dated), ], "y", time_index_variable = "day", seed = 1)
  )
})

test_that("a data.table of development rows can still be changed in place", {
  skip_if_not_installed("data.table")
  data <- data.table::as.data.table(transform(linear_table(951), g = rep(1:20, 5)))
  development <- seal_of(data, group_variable = "g")$development
  expect_silent(data.table::set(development, j = "z", value = 1))
  expect_named(development, c(names(data), "z"))
})

test_that("another table may equal sealed rows by chance, where rows are seldom equal", {
  coarse <- function(seed, n) {
    data <- round(linear_table(seed, n), 1L)
    transform(data, y = factor(y > 0))
  }
  seal <- seal_of(coarse(961, 1000L))
  expect_s3_class(open_test(seal, fit_on(coarse(962, 500L))), "leakguard_test")
})
