test_that("the page opens with the verdict, the target's terms, and both scores by name", {
  study <- quick_study(house_prices(), "price", "ols")
  test <- open_test(study)
  scores <- format_number(c(study$comparison$estimate$value[1L], test$metrics$value[1L]))
  misses <- format_number(c(
    mean(abs(test$predictions$observed - test$predictions$predicted)),
    mean(abs(test$predictions$observed - mean(study$development$price)))
  ))
  expect_match(report_text(test, page_headline), paste0(
    "^Verdict: .*\\(linear regression\\) misses price by ", misses[1L], " on average on the 19 ",
    "test rows.*baseline misses price by ", misses[2L], ".*mean.*Development estimate RMSE ",
    scores[1L], ".*Test RMSE ", scores[2L]
  ))
  expect_match(report_text(study, page_headline), "Test The test has been opened")
})

test_that("a lucky test does not stand alone, and an unlucky one is not excused", {
  run <- read_run(open_test(quick_study(house_prices(), "price", "ols")), NULL, NULL)
  figures <- c("value", "lower", "upper")
  run$comparison$estimate[1L, figures] <- c(5.65, 4.5, 7)
  run$test$metrics[1L, figures] <- c(3.55, 2.5, 6)
  expect_match(agreement_sentence(run), "better .* intervals overlap.*plan on 5.65")
  run$test$metrics[1L, figures] <- c(9.5, 8, 12)
  expect_match(agreement_sentence(run), "worse .* do not overlap.*plan on 9.50")
})

test_that("a classifier is described by the cases that it finds", {
  table <- transform(rare_defaults(), status = ifelse(debt + age > 1.2, "default", status))
  test <- open_test(quick_study(table, "status", "logistic", positive = "default"))
  is_case <- test$predictions$observed == "default"
  is_flagged <- test$predictions$predicted == "default"
  expect_match(report_text(test, page_headline), paste0(
    "\"default\". Of the ", length(is_case), " test rows, ", sum(is_case), " were. The model ",
    "flagged ", sum(is_flagged), " and found ", sum(is_case & is_flagged), " of the .* with ",
    sum(is_flagged & !is_case), " false alarm"
  ))
  rare <- quick_study(rare_defaults()[-1L], "status", "logistic", positive = "default")
  expect_match(report_text(rare, page_headline), "flagged none.*does not clearly beat")
  species <- quick_study(iris, "Species", "logistic")
  expect_match(report_text(species, page_headline), "right Species 9\\d% of the time")
  expect_identical(format_share(c(0, 0.0004, 0.5, 0.998)), c("0%", "0.04%", "50%", "99.8%"))
})

test_that("the baseline of a series is explained as the forecast that it is", {
  series <- withr::with_seed(1, data.frame(x = rnorm(200), y = cumsum(rnorm(200))))
  series$day <- as.Date("2024-01-01") + 1:200
  test <- open_test(quick_study(series, "y", "ridge", time_index_variable = "day"))
  last_value <- mean(abs(diff(series$y))[test$predictions$row - 1L])
  expect_match(
    report_text(test, page_headline),
    paste0("baseline misses y by ", format_number(last_value), ".*predicts the last known value")
  )
})
