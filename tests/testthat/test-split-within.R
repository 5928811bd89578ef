test_that("test rows come from the given rows, and the seen ones train", {
  free <- split_holdout(quakes, "mag", seed = 1)
  split <- split_holdout(quakes, "mag", seed = 1, test_within = 101:1000)
  expect_identical(split$test_idx, free$test_idx[free$test_idx > 100L])
  expect_identical(split$train_idx, setdiff(1:1000, split$test_idx))
  unrestricted <- split_holdout(quakes, "mag", seed = 1, test_within = 1:1000)
  expect_identical(unrestricted$test_idx, free$test_idx)
})

test_that("an earlier test set is kept whole under another target", {
  first <- split_holdout(quakes, "mag", seed = 1)
  second <- split_holdout(quakes, "depth", seed = 2, test_within = as.double(first$test_idx))
  expect_identical(second[c("train_idx", "test_idx")], first[c("train_idx", "test_idx")])
})

test_that("a group declared later is on one side only", {
  for (size in c(2L, 10L)) {
    rows <- seq_len(nrow(quakes))
    data <- transform(quakes, site = ifelse(rows <= 100L * size, rows %/% size, -rows))
    unseen <- split_holdout(data, "mag", seed = 1)$test_idx
    split <- split_holdout(data, "mag", group_variable = "site", seed = 2, test_within = unseen)
    expect_true(all(split$test_idx %in% unseen))
    expect_length(intersect(data$site[split$train_idx], data$site[split$test_idx]), 0L)
    # Where most sites have one row, most of the earlier test survives.
    expect_gt(length(split$test_idx), if (size == 2L) 140L else 20L)
  }
  expect_output(print(split), "Left out of the test for having been seen")
})

test_that("a time declared later keeps the test after all training rows", {
  data <- transform(quakes, day = seq_along(mag))
  unseen <- split_holdout(data, "mag", seed = 1)$test_idx
  split <- split_holdout(data, "mag", time_index_variable = "day", gap = 3, test_within = unseen)
  expect_identical(split$test_idx, unseen[unseen > 800L])
  expect_lt(max(split$train_idx) + 3, min(split$test_idx))
  expect_error(
    split_holdout(data, "mag", time_index_variable = "day", test_within = 1:50),
    class = "leakguard_no_unseen_rows"
  )
})

test_that("anything but row numbers is refused", {
  for (rows in list(0, 1001, 1.5, NA_real_, "1", TRUE, factor(1))) {
    expect_error(
      split_holdout(quakes, "mag", test_within = rows), "test_within",
      class = "leakguard_bad_input"
    )
  }
  expect_error(
    split_holdout(quakes, "mag", test_within = integer()),
    class = "leakguard_no_unseen_rows"
  )
})
