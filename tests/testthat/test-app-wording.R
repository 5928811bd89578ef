test_that("the messages that the app can meet name no argument or function", {
  skip_if_not_installed("MASS")
  table <- withr::with_seed(1, transform(
    as.data.frame(ChickWeight),
    Day = as.Date("2024-01-01") + Time, Text = format(as.Date("2024-01-01") + Time),
    Mean = ave(weight, Chick), Close = weight + rnorm(578, sd = 0.3), Same = 1,
    Comma = sub(".", ",", round(runif(578), 2), fixed = TRUE), Half = rep(1:3, length.out = 578)
  ))
  findings <- function(...) as.data.frame(compute_audit(...))$message
  refusal <- function(code) conditionMessage(expect_error(code, class = "leakguard_error"))
  holdout <- function(...) refusal(split_holdout(table, "weight", ..., seed = 1))
  messages <- c(
    findings(table, "weight"), findings(table[c("weight", "Text")], "weight"),
    findings(table, "weight", time_index_variable = "Day"), findings(MASS::Cars93, "Price"),
    holdout(group_variable = "weight"), holdout(time_index_variable = "weight"),
    holdout(group_variable = "Same"), holdout(time_index_variable = "Same"),
    holdout(time_index_variable = "Text"), refusal(split_holdout(table, "Comma")),
    refusal(split_folds(table, "weight", group_variable = "Half")),
    refusal(split_folds(table, "weight", time_index_variable = "Half")),
    refusal(guided_model(table, "weight", "Mean", seed = 1)),
    refusal(fit(learner_gp(), data.frame(x = 1:10001, y = sin(1:10001)), "y"))
  )
  speaks_r <- function(text) grepl("`([a-z_.]+\\(|[a-z]+_[a-z_]+|k`|availability)", text)
  expect_gt(sum(speaks_r(messages)), 12L)
  reworded <- app_reword(messages)
  expect_identical(reworded[speaks_r(reworded)], character())
  expect_match(reworded, "declare `Chick` as the group", all = FALSE)
})
