decision_text <- function(x) report_text(x, function(run) page_decision(run, function(...) NULL))

test_that("the page gives the model's own threshold, what it flags and what that costs", {
  table <- rare_defaults()
  test <- open_test(quick_study(table, "status", "logistic", positive = "default", cost_ratio = 10))
  is_case <- test$predictions$observed == "default"
  is_flagged <- predict(test, test$data) == "default"
  cost <- 100 * mean(10 * (is_case & !is_flagged) + (is_flagged & !is_case))
  text <- report_text(test)
  expect_match(text, paste0("flagged ", sum(is_flagged), " .* costs ", format_number(cost), " per"))
  thresholds <- regmatches(text, gregexpr("(?<=probability of )[0-9.]+", text, perl = TRUE))[[1L]]
  expect_identical(thresholds, format_number(test$model$threshold))

  table$status[table$debt + table$age > 1.5] <- "default"
  calibrated <- quick_study(table, "status", list(timid = learner_logistic(300)))
  expect_match(decision_text(calibrated), "likelier class.*are calibrated on 800 out-of-fold")
})

test_that("the page says how often the prediction intervals held, once that is known", {
  study <- quick_study(house_prices(n = 200L), "price", "ols")
  expect_match(decision_text(study), "has not been tested")
  test <- open_test(study)
  bounds <- predict(test, test$data, type = "interval", level = 0.8)
  held <- mean(test$data$price >= bounds$lower & test$data$price <= bounds$upper)
  expect_match(decision_text(test), paste("Meant to hold 80%", format_share(held)))
})
