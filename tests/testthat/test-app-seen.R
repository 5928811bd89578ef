test_that("no change of declaration moves a seen row into the test", {
  tab <- local_tab(transform(quakes, site = seq_along(mag) %/% 3L, day = seq_along(mag)))
  seen <- seq_len(app_preview_rows)
  changes <- list(
    list(target = "mag"), list(target = "depth"), list(group = "site"), list(group = ""),
    list(time = "day"), list(target = "mag", time = "")
  )
  for (change in changes) {
    do.call(tab$declare, change)
    expect_true(app_is_sealed(tab$project()))
    expect_length(intersect(tab$split()$test_idx, seen), 0L)
    seen <- union(seen, tab$split()$train_idx)
  }
  tab$act("draft", "goal", "explanation_confirmation")
  expect_match(tab$shown("sealed"), "can then have no final test")
  tab$declare()
  tab$declare(goal = "prediction")
  tab$fit("ols")
  tab$open()
  expect_null(tab$project()$opening)
  expect_match(tab$shown("final"), "no final test")
  expect_null(tab$errors())
})

test_that("an earlier test stays out of every fit, until it is given up", {
  tab <- local_tab(patient_table())
  tab$declare(target = "pressure")
  first <- tab$split()$test_idx
  tab$declare(group = "patient")
  tab$fit("ols")
  study <- app_load_result(tab$project()$folder, app_promoted(tab$project())$file)
  expect_length(intersect(study$seal$development_idx, first), 0L)
  expect_match(tab$shown("sealed"), "Kept sealed, as the test rows of an earlier split")

  tab$act("release")
  used <- tab$split()$train_idx
  expect_gt(length(intersect(used, first)), 0L)
  tab$declare(group = "")
  expect_length(intersect(tab$split()$test_idx, used), 0L)
  expect_null(tab$errors())
})

test_that("seen rows are known again in a sorted, trimmed or corrected file", {
  table <- transform(quakes[1:200, ], number = 1:200)
  edits <- list(
    function(x) transform(x[order(x$depth), ], number = 1:200),
    function(x) x[-(1:7), ],
    function(x) transform(x, depth = depth / 100, added = 1),
    function(x) transform(x[200:2, ], stations = stations + 0.5)
  )
  place <- function(x, rows) paste(x$lat, x$long)[rows]
  for (edit in edits) {
    tab <- local_tab()
    tab$upload(local_csv(table))
    tab$declare(target = "mag")
    seen <- place(table, tab$split()$train_idx)
    tab$upload(local_csv(edit(table)))
    tab$declare(target = "mag")
    tested <- place(edit(table), tab$split()$test_idx)
    expect_gt(length(tested), 25L)
    expect_length(intersect(tested, seen), 0L)
  }
})

test_that("an opened test stays spent for the same rows, but not for others", {
  tab <- local_tab()
  first <- local_csv(quakes[1:100, ])
  tab$upload(first)
  tab$declare(target = "mag")
  tab$fit("ols")
  tab$open()
  tab$upload(local_csv(quakes[100:1, -1L]))
  tab$declare(target = "mag")
  expect_match(tab$shown("sealed"), paste0("in ", basename(first), ", so there can be no final"))
  tab$upload(local_csv(quakes[101:200, ]))
  tab$declare(target = "mag")
  expect_true(app_is_sealed(tab$project()))
})

test_that("rows that another project shows after they were sealed give no test", {
  tab <- local_tab()
  first <- local_csv(trees)
  tab$upload(first)
  tab$declare(target = "Volume")
  tab$fit("ols")
  tab$upload(local_csv(transform(trees, Height = Height / 4)))
  tab$declare(target = "Volume", goal = "explanation_confirmation")
  tab$upload(first)
  tab$open()
  expect_null(tab$project()$opening)
  expect_match(tab$shown("final"), "no final test")
  expect_null(tab$errors())
})

test_that("rows that were only previewed count as seen", {
  tab <- local_tab()
  for (first in seq(6L, 21L, by = 5L)) tab$upload(local_csv(quakes[first:40, ]))
  tab$upload(local_csv(quakes[1:40, ]))
  tab$declare(target = "mag")
  expect_gt(min(tab$split()$test_idx), 25L)
})

test_that("an unrelated file is not taken for a seen one by its row numbers or a category", {
  labelled <- function(x) {
    cbind(id = seq_len(nrow(x)), sex = sample(c("f", "m"), nrow(x), TRUE), x)
  }
  first <- labelled(quakes[1:100, ])
  for (other in list(quakes[101:180, ], iris[1:100, ])) {
    expect_true(all(is.na(same_rows(labelled(other), first))))
  }
  expect_identical(same_rows(cbind(first[1L], 2 * first[3:4]), first[c(1L, 3:4)]), 1:100)
  few_values <- expand.grid(a = 1:2, b = 1:2, copy = 1:9)[1:2]
  expect_false(anyNA(same_rows(few_values[-1L, ], few_values)))
})

test_that("two files of the same dates are not the same rows", {
  shop <- function(seed) cbind(day = .Date(19000 + 1:100), linear_table(seed))
  expect_true(all(is.na(same_rows(shop(1), shop(2)))))
})
