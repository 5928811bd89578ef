test_that("codes become classes with a click", {
  tab <- local_tab(mtcars)
  tab$declare(target = "gear")
  expect_match(tab$shown("sealed"), "holds only 3, 4 and 5")
  tab$act("classes")
  expect_named(app_setting(tab$project())$classes, c("3", "4", "5"))
  expect_false(grepl("holds only", tab$shown("sealed")))
})

test_that("the class to detect is shown, and reaches the model", {
  tab <- local_tab(data.frame(x = sin(1:90), status = rep(c("fraud", "ok", "ok"), 30)))
  tab$declare(target = "status")
  expect_match(tab$shown("sealed"), "The class to detect.*fraud \\(24 rows\\)")
  expect_identical(app_positive(tab$project()), "fraud")
  for (at in 1:2) {
    tab$act("positive", value = at)
    tab$fit("logistic")
    expect_identical(load_pipeline(tab$download("leakguard"))$positive, c("fraud", "ok")[at])
  }
})

test_that("rows that a split leaves unused are counted, and can be had back", {
  tab <- local_tab(transform(patient_table(), day = seq_along(dose)))
  tab$declare(target = "pressure", group = "patient", time = "day")
  cost <- tab$split()$n_cost
  expect_gt(cost, 50L)
  expect_match(tab$shown("sealed"), paste("later and unseen costs", cost, "rows"))
  expect_false(grepl("known_groups =", tab$shown("sealed")))
  tab$act("known_groups")
  expect_gt(length(tab$split()$train_idx), 300L)
  expect_null(tab$errors())
})

test_that("coefficients say how few rows they come from, and why", {
  tab <- local_tab(transform(trees, Height = replace(Height, 1:12, NA)))
  tab$declare(target = "Volume", goal = "explanation_confirmation")
  tab$fit("ols")
  expect_match(tab$shown("results"), "only 19 rows of 31.*12 in <code>Height")
})
