test_that("new rows get the model's predictions and intervals, in a file that stays text", {
  shuffled <- quakes[with_seed(1, sample(1000L)), ]
  tab <- local_tab(shuffled[1:300, ])
  tab$declare(target = "mag")
  tab$fit("ols")
  batch <- transform(shuffled[301:360, -4L], note = "=1+1")
  tab$upload(local_csv(batch), "batch")
  expect_match(tab$shown("predicting"), "Unconfirmed.*has not been tested")
  expect_match(tab$shown("predictions"), "60 rows.*found no predictor missing.*Showing 10 of 60")
  found <- utils::read.csv(tab$download("plain", "predictions"))
  model <- load_pipeline(tab$download("leakguard"))
  expect_equal(found$prediction, predict(model, batch))
  expect_equal(found$lower_95, predict(model, batch, type = "interval")$lower)
  expect_identical(unique(found$note), "'=1+1")

  tab$upload(local_csv(transform(batch, depth = depth * 1000)), "batch")
  expect_match(tab$shown("predictions"), "finding warn.*depth.*Download")
  expect_length(list.files(tab$project()$folder, "^table"), 2L)
  expect_null(tab$errors())

  tab$upload(local_csv(batch[names(batch) != "stations"]), "batch")
  expect_match(tab$shown("predictions"), "finding block.*stations.*no predictions")
  tab$act("predictions", "plain")
  expect_match(tab$errors(), "blocks these rows")
})

test_that("sealed rows are not predicted before the test is open", {
  tab <- fitted_tab()
  tab$upload(local_csv(trees), "batch")
  expect_match(tab$shown("predictions"), "5 rows of the sealed test")
  tab$act("predictions", "plain")
  expect_match(tab$errors(), "sealed test")
  tab$open()
  expect_match(tab$shown("predictions"), "Download")
})

test_that("reasons are the largest contributions, with their values and signs", {
  contributions <- cbind(a = c(1, -4), b = c(-2, 0), `(base)` = 9)
  reasons <- app_reasons(contributions, data.frame(b = c("x", "y"), a = c(7, NA)))
  expect_identical(reasons, list(
    reason_1 = c("b = x (-2.00)", "a = missing (-4.00)"), reason_2 = c("a = 7 (+1.00)", NA)
  ))
})

test_that("intervals that rest on too few errors say so", {
  tab <- local_tab(trees[1:20, ])
  tab$declare(target = "Volume")
  tab$fit("ols")
  tab$upload(local_csv(trees[21:31, 1:2]), "batch")
  expect_match(tab$shown("predictions"), "too few to assure a level of 95%.*Fit on more rows")
})
