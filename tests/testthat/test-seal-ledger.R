test_that("the same model opens again, and another needs a reason", {
  seal <- seal_of(linear_table(201))
  first <- open_with(seal)
  expect_identical(open_with(seal), first)
  refitted <- fit(learner_ridge(1), seal$development, target = "y", seed = 99)
  expect_identical(open_test(seal, refitted)$metrics, first$metrics)
  expect_second_look(seal)
  second <- open_with(seal, 50, reason = "50%s {of} it")
  expect_true(second$second_look)
  expect_output(print(second), "Reason: 50%s {of} it", fixed = TRUE)
  expect_identical(open_with(seal, 50), second)
  expect_identical(open_with(seal, reason = "Not needed"), first)
})

test_that("the record follows the rows through new seeds, columns and orders", {
  for (data in list(linear_table(202, n = 300L), binary_table(203))) {
    data$x3 <- data$x1 * data$x2
    data$x4 <- data$x1 - data$x2^2
    open_with(seal_of(data))
    rescaled <- transform(data, x1 = x1 / 10, extra = x2^3)
    variants <- list(
      data, rescaled, data[c("y", "x1")], data[300:1, ], data[1:200, ], rescaled[300:1, ]
    )
    for (variant in variants) expect_second_look(seal_of(renumbered(variant), seed = 2))
  }
})

test_that("rows that were not opened stay fresh, though they equal opened ones", {
  data <- cbind(discrete_table(204), day = 1:300)
  open_by_time <- function(data, penalty) {
    seal <- seal_of(data, time_index_variable = "day")
    open_test(seal, fit_on(seal$development, penalty, time_index_variable = "day"))
  }
  open_by_time(data, 1)
  expect_false(open_by_time(transform(data, day = -day), 50)$second_look)
  expect_error(open_by_time(data, 50), class = "leakguard_second_look")
})

test_that("other tables with the same ids, design or pattern of outcomes are not confused", {
  ledger <- withr::local_tempfile()
  for (seed in 1:8) {
    tables <- list(
      discrete_table(210 + seed),
      transform(binary_table(220 + seed), x1 = 1:300, x2 = sqrt(1:300)),
      transform(linear_table(230 + seed), id = 1:100, y = gl(2, 1, 100))
    )
    for (data in tables) expect_false(open_with(seal_of(data, ledger = ledger))$second_look)
  }
})

test_that("a ledger lasts across processes", {
  skip_if_not_installed("callr")
  seal <- seal_of(linear_table(205), ledger = withr::local_tempfile())
  model <- fit_on(seal$development)
  elsewhere <- callr::r(function(...) leakguard::open_test(...)$metrics, list(seal, model))
  expect_second_look(seal)
  expect_identical(open_test(seal, model)$metrics, elsewhere)
})

test_that("a ledger is a record of its own, and leaves only its lock file behind", {
  data <- linear_table(206)
  folder <- withr::local_tempdir()
  seal <- withr::with_dir(folder, seal_of(data, ledger = "first.rds"))
  open_with(seal)
  expect_false(open_with(seal_of(data, ledger = file.path(folder, "second.rds")), 50)$second_look)
  expect_false(open_with(seal_of(data), 20)$second_look)
  expect_setequal(
    dir(folder, all.files = TRUE, no.. = TRUE),
    c("first.rds", "second.rds", ".first.rds.lock", ".second.rds.lock")
  )
})

test_that("a file that is no sound ledger is refused and left alone", {
  data <- linear_table(207)
  path <- withr::local_tempfile()
  refused <- function(path, why) {
    expect_error(seal_of(data, 1, path), why, class = "leakguard_bad_ledger")
  }
  writeLines("My notes", path)
  refused(path, "damaged")
  expect_identical(readLines(path), "My notes")
  saveRDS(list(leakguard_ledger = 3L), path)
  refused(path, "newer")
  refused(tempdir(), "is a folder")
  refused(file.path(tempfile(), "ledger.rds"), "does not exist")

  unlink(path)
  seal <- seal_of(data, ledger = path)
  open_with(seal)
  stored <- readRDS(path)
  stored$openings[[1]]$rows <- rev(stored$openings[[1]]$rows)
  saveRDS(stored, path)
  expect_error(open_with(seal), "damaged", class = "leakguard_bad_ledger")
})

test_that("a ledger in use is waited for, and is free again once its holder has crashed", {
  skip_if_not_installed("callr")
  path <- withr::local_tempfile()
  holder <- callr::r_session$new(wait_timeout = 120000)
  withr::defer(holder$kill())
  holder$run(function(path) is.null(lock <<- leakguard:::lock_ledger(path)), list(path))
  expect_error(lock_ledger(path, patience = 0.05), "in use", class = "leakguard_bad_ledger")
  holder$kill()
  expect_false(open_with(seal_of(linear_table(209), ledger = path))$second_look)
})

test_that("a ledger of format 1 still knows its rows", {
  path <- withr::local_tempfile()
  file.copy(test_path("fixtures", "ledger-format-1.rds"), path)
  data <- data.frame(x1 = (1:100 * 37) %% 101, x2 = (1:100 * 53) %% 103, y = (1:100)^2 %% 211)
  expect_second_look(seal_of(data, seed = 2, ledger = path))
  expect_second_look(seal_of(data[100:1, ], seed = 2, ledger = path))
  expect_false(open_with(seal_of(linear_table(208), ledger = path))$second_look)
})

test_that("forked children share the record of openings with their parent", {
  skip_on_os("windows")
  seal <- seal_of(linear_table(960))
  look <- function(penalty) class(tryCatch(open_with(seal, penalty), error = identity))[1L]
  looks <- unlist(parallel::mclapply(1:4, look, mc.cores = 2, mc.preschedule = FALSE))
  expect_identical(sort(looks), c(rep("leakguard_second_look", 3L), "leakguard_test"))
  expect_second_look(seal)
  expect_false(open_with(seal, which(looks == "leakguard_test"))$second_look)
})

test_that("rows too alike to be told by their values are known by their position", {
  data <- discrete_table(963)
  open_with(seal_of(data))
  expect_second_look(seal_of(data, seed = 2))
})

test_that("the record follows the rows through CSV, and a renamed or transformed target", {
  data <- transform(linear_table(1210), y = y + 20, site = gl(4, 25), day = .Date(19000 + 1:100))
  names(data)[1L] <- "first x"
  ledger <- withr::local_tempfile()
  look <- function(data, target) {
    seal <- seal_test(data, split_holdout(data, target, train_fraction = 0.5, seed = 2), ledger)
    open_test(seal, fit(learner_baseline(), seal$development, target, "x2"), reason = "Again")
  }
  expect_false(open_with(seal_of(data, ledger = ledger))$second_look)
  first <- readBin(ledger, raw(), 1e6)
  is_known <- function(data, target = "y") {
    writeBin(first, ledger)
    look(renumbered(data), target)$second_look
  }
  for (rows in list(1:100, 100:1)) {
    moved <- data[rows, 5:1]
    for (trip in csv_trips()) expect_true(is_known(trip(moved)))
    for (change in list(log, function(y) -y, function(y) factor(y > 20))) {
      expect_true(is_known(transform(moved, y = change(y))))
      expect_true(is_known(transform(moved, z = change(y), y = NULL), "z"))
      expect_true(is_known(transform(moved, z = change(y)), "z"))
    }
    expect_false(is_known(transform(moved, z = sin(1:100)), "z"))
    expect_false(is_known(cbind(linear_table(1211), moved[c("day", "site")])))
  }
})

test_that("rows too alike to be told apart count as opened once the table is reordered", {
  data <- discrete_table(1212)
  ledger <- withr::local_tempfile()
  open_with(seal_of(data, ledger = ledger))
  expect_second_look(seal_of(renumbered(data[300:1, 3:1]), ledger = ledger))
})
