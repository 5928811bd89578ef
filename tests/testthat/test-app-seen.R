test_that("no change of declaration moves a seen row into the test", {
  visit <- local_visit(transform(quakes, site = seq_along(mag) %/% 3L, day = seq_along(mag)))
  seen <- seq_len(app_preview_rows)
  changes <- list(
    list(target = "mag"), list(target = "depth"), list(group = "site"), list(group = ""),
    list(time = "day"), list(target = "mag", time = "")
  )
  for (change in changes) {
    do.call(visit$declare, change)
    expect_true(visit$get("testable"))
    expect_length(intersect(visit$get("split")$test_idx, seen), 0L)
    seen <- union(seen, visit$get("split")$train_idx)
  }
  visit$declare(goal = "explanation_confirmation")
  visit$declare(goal = "prediction")
  visit$fit("ols")
  visit$act("open")
  expect_null(visit$get("final"))
  expect_match(visit$shown("final"), "no final test")
  expect_null(visit$errors())
})

test_that("seen rows are known again in a sorted, trimmed or corrected file", {
  table <- transform(quakes[1:200, ], number = 1:200)
  edits <- list(
    function(x) transform(x[order(x$depth), ], number = 1:200),
    function(x) x[-(1:7), ],
    function(x) transform(x, depth = depth / 1000, added = 1),
    function(x) transform(x[200:2, ], stations = stations + 0.5)
  )
  place <- function(x, rows) paste(x$lat, x$long)[rows]
  for (edit in edits) {
    visit <- local_visit()
    visit$upload(local_csv(table))
    visit$declare(target = "mag")
    seen <- place(table, visit$get("split")$train_idx)
    visit$upload(local_csv(edit(table)))
    visit$declare()
    tested <- place(edit(table), visit$get("split")$test_idx)
    expect_gt(length(tested), 25L)
    expect_length(intersect(tested, seen), 0L)
  }
})

test_that("an opened test stays spent for the same rows, but not for others", {
  visit <- local_visit()
  visit$upload(local_csv(quakes[1:100, ]))
  visit$declare(target = "mag")
  visit$fit("ols")
  visit$act("open")
  visit$upload(local_csv(quakes[100:1, -1L]))
  visit$declare()
  expect_false(visit$get("testable"))
  visit$upload(local_csv(quakes[101:200, ]))
  visit$declare()
  expect_true(visit$get("testable"))
})

test_that("going back to an earlier reading does not bring its test back", {
  visit <- local_visit()
  first <- local_csv(trees)
  visit$upload(first)
  visit$declare(target = "Volume")
  visit$fit("ols")
  visit$upload(local_csv(transform(trees, Height = Height / 3)))
  visit$declare(goal = "explanation_confirmation")
  visit$upload(first)
  visit$act("open")
  visit$declare()
  visit$act("open")
  expect_null(visit$get("final"))
  expect_match(visit$shown("sealed"), "no final test")
  expect_null(visit$errors())
})
