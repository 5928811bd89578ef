test_that("the page names the data, and every column left out with its reason", {
  houses <- house_prices()
  houses[paste0("spare", 1:60)] <- 1
  houses$street <- rep(1:19, 5L)
  study <- guided_model(houses, "price", group_variable = "street", models = "ols", seed = 1)
  text <- report_text(study)
  expect_match(text, "Data: houses (95 rows and 65 columns)", fixed = TRUE)
  task <- report_text(study, page_task)
  for (column in c("id", paste0("spare", 1:60))) expect_match(task, paste0("out.* ", column, "\\b"))
  expect_match(task, "street Used only to split")
  chosen <- quick_study(house_prices(), "price", "ols", predictors = "area")
  expect_match(report_text(chosen, page_task), "id, age Not among the predictors chosen")
})
