most_looks <- 250L

# A record and a process ledger that start empty.
local_record <- function(envir = parent.frame()) {
  folder <- withr::local_tempdir(.local_envir = envir)
  withr::local_options(leakguard.looks = folder, .local_envir = envir)
  openings <- process_ledger$openings
  withr::defer(process_ledger$openings <- openings, envir)
  as_new_process()
  folder
}

as_new_process <- function() process_ledger$openings <- NULL

look_anew <- function(data, seed = 1, ...) {
  as_new_process()
  open_with(seal_of(data, seed, ...))
}

test_that("ten runs with other test rows are ten looks, and a rerun is none", {
  local_record()
  data <- linear_table(1501)
  tests <- lapply(1:10, look_anew, data = data)
  expect_identical(vapply(tests, `[[`, NA, "second_look"), 1:10 > 1L)
  expect_identical(vapply(tests, function(test) test$verdict$looks, 0L), 1:10)
  expect_identical(tests[[10]]$verdict$status, "provisional")
  expect_output(print(tests[[10]]), "10\\s+different\\s+looks")
  expect_identical(look_anew(data, 10)$verdict, tests[[10]]$verdict)

  first <- look_anew(data, 1)
  expect_false(first$second_look)
  expect_identical(first$verdict$looks, 10L)
  expect_true("later_looks" %in% first$verdict$reasons$code)
  expect_identical(nrow(list_looks()), 10L)
  # Within a process, another model is still refused.
  expect_second_look(seal_of(data, 1))
})

test_that("looks at one table count though their test rows differ, but new rows are fresh", {
  local_record()
  data <- linear_table(1502, 400L)
  seals <- lapply(1:2, seal_of, data = data, train_fraction = 0.99)
  expect_length(intersect(seals[[1]]$split$test_idx, seals[[2]]$split$test_idx), 0L)
  expect_identical(vapply(seals, function(seal) open_with(seal)$second_look, NA), c(FALSE, TRUE))

  series <- cbind(linear_table(1503, 300L), day = 1:300)
  look_until <- function(day) {
    as_new_process()
    seal <- seal_of(series[1:day, ], time_index_variable = "day")
    open_test(seal, fit_on(seal$development))$second_look
  }
  expect_identical(vapply(c(200, 300, 290), look_until, NA), c(FALSE, FALSE, TRUE))
})

test_that("the record knows a table that was changed, and no other", {
  local_record()
  data <- linear_table(1504, 1000L)
  look_anew(data)
  variants <- list(
    transform(data, x3 = x1 * x2), data[1000:1, ], data[1:700, c("y", "x1")],
    transform(data, y = exp(y / 4)), csv_trips()$base(data)
  )
  for (variant in variants) {
    withr::with_options(list(leakguard.looks = withr::local_tempdir()), {
      look_anew(data)
      expect_true(look_anew(renumbered(variant), 2)$second_look)
    })
  }
  expect_false(look_anew(linear_table(1505, 1000L))$second_look)
  expect_false(look_anew(transform(data, y = sin(1:1000)))$second_look)
})

test_that("other processes share the record, and count one another", {
  skip_if_not_installed("callr")
  folder <- local_record()
  seal <- seal_of(linear_table(1506))
  start <- function(penalty) {
    callr::r_bg(
      function(...) leakguard::open_test(...)$verdict$looks,
      list(seal, fit_on(seal$development, penalty)),
      env = c(callr::rcmd_safe_env(), LEAKGUARD_LOOKS = folder)
    )
  }
  workers <- lapply(1:3, start)
  for (worker in workers) worker$wait()
  expect_setequal(vapply(workers, function(worker) worker$get_result(), 0L), 1:3)
  expect_identical(open_with(seal, 50)$verdict$looks, 4L)
})

test_that("the record holds no name, label or reason, and an entry's size is bounded", {
  folder <- local_record()
  data <- withr::with_seed(1507, as.data.frame(matrix(rnorm(3000 * 40), 3000)))
  names(data) <- paste0("secret", 1:40)
  seal <- seal_test(data, split_holdout(data, "secret1", seed = 1))
  open_test(seal, fit(learner_ols(), seal$development, "secret1", "secret2"), reason = "secret")
  bytes <- serialize(readRDS(file.path(folder, "looks.rds")), NULL)
  expect_length(grepRaw("secret", bytes), 0L)
  expect_lt(length(bytes) * most_looks, 3e6)
})

test_that("the record forgets its oldest looks", {
  path <- file.path(local_record(), "looks.rds")
  look_anew(linear_table(1508))
  entry <- read_ledger(path)[[1L]]
  write_ledger(path, rep(list(entry), most_looks))
  look_anew(linear_table(1509))
  expect_identical(as.vector(table(list_looks()$table == entry$table)), c(1L, most_looks - 1L))

  entry$time <- "2001-01-01 00:00 UTC"
  write_ledger(path, list(entry))
  expect_false(look_anew(linear_table(1508), 2)$second_look)
  expect_length(read_ledger(path), 1L)
})

test_that("looks can be listed and cleared, for one table or for all", {
  local_record()
  expect_identical(dim(list_looks()), c(0L, 5L))
  one <- look_anew(linear_table(1510))
  other <- open_with(seal_of(linear_table(1511, 50L)))
  expect_identical(list_looks()$n_rows, c(100L, 50L))
  expect_identical(list_looks(other)$n_test, 10L)
  expect_identical(clear_looks(one), 1L)
  expect_false(open_with(one$seal, 50)$second_look)
  expect_second_look(other$seal)
  expect_identical(clear_looks(), 2L)
  expect_false(file.exists(attr(list_looks(), "path")))
  expect_error(list_looks(mtcars), class = "leakguard_bad_input")
})

test_that("the record is in the user's folder, unless it is off, moved, or R is checking", {
  local_record()
  home <- withr::local_tempdir()
  withr::local_envvar(R_USER_DATA_DIR = home, `_R_CHECK_PACKAGE_NAME_` = "leakguard")
  withr::local_options(leakguard.looks = NULL)
  data <- linear_table(1512)
  reasons <- look_anew(data)$verdict$reasons
  expect_identical(reasons$effect[reasons$code == "looks_not_recorded"], "note")
  withr::local_envvar(`_R_CHECK_PACKAGE_NAME_` = NA)
  withr::with_options(list(leakguard.looks = FALSE), look_anew(data, 2))
  withr::with_envvar(c(LEAKGUARD_LOOKS = "false"), look_anew(data, 3))
  look_anew(data, 4, ledger = withr::local_tempfile())
  expect_length(dir(home, all.files = TRUE, no.. = TRUE), 0L)

  expect_false(look_anew(data, 5)$second_look)
  expect_true(file.exists(file.path(tools::R_user_dir("leakguard"), "looks.rds")))
  withr::local_options(leakguard.looks = 3)
  expect_error(look_anew(data), "leakguard.looks", class = "leakguard_bad_input")
})

test_that("a record that cannot be used stops nothing, and the verdict says so", {
  path <- file.path(local_record(), "looks.rds")
  expect_unrecorded <- function(why) {
    expect_silent(test <- look_anew(linear_table(1513)))
    expect_identical(test$verdict$status, "unconfirmed")
    expect_match(test$verdict$reasons$message, paste0("not recorded.*", why), all = FALSE)
  }
  writeLines("My notes", path)
  expect_unrecorded("damaged")
  expect_identical(readLines(path), "My notes")
  below_a_file <- list(leakguard.looks = file.path(path, "below"))
  withr::with_options(below_a_file, expect_unrecorded("written"))
  clear_looks()
  look_anew(linear_table(1513))
  expect_identical(nrow(list_looks()), 1L)
})
