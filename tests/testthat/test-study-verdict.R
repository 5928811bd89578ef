judged <- function(...) new_verdict(list(...))

question <- list(predictor = "a b", reason = "It matters.", metric = "rmse", with = 1, without = 2)

entity <- function(status) {
  list(structure = "entity", columns = c("age", "site"), status = status, message = "They recur.")
}

test_that("the status is that of the gravest reason", {
  expect_identical(judged()$status, "confirmed")
  expect_identical(dim(judged()$reasons), c(0L, 8L))
  expect_identical(judged(questions = list(question))$status, "unconfirmed")
  statuses <- c(
    flatters = "provisional", open = "unconfirmed", answered = "confirmed", harmless = "confirmed"
  )
  for (found in names(statuses)) {
    expect_identical(judged(dependence = list(entity(found)))$status, statuses[[found]])
  }
  both <- judged(questions = list(question), dependence = list(entity("flatters")))
  expect_identical(both$reasons$effect, c("provisional", "unconfirmed"))
})

test_that("a question comes with its scores, and with an argument that keeps earlier answers", {
  verdict <- judged(questions = list(question), availability = c(late = "post_outcome"))
  expect_match(verdict_text(verdict)$reasons, "RMSE is 1.00 with it and 2.00 without")
  pasted <- eval(str2lang(paste0("list(", verdict_text(verdict)$code, ")")))
  expect_identical(pasted, list(availability = c(late = "post_outcome", `a b` = "available")))
  odd <- judged(questions = list(question), availability = c(`5" wide` = "post_outcome"))
  pasted <- eval(str2lang(paste0("list(", verdict_text(odd)$code, ")")))
  expect_named(pasted$availability, c("5\" wide", "a b"))
})

test_that("a waiver names the code, or every column", {
  waiving <- function(waive) {
    policy <- check_ruleset(audit_ruleset(waive = waive))
    judged(dependence = list(entity("flatters")), policy = policy)
  }
  expect_identical(waiving("age")$status, "provisional")
  expect_identical(waiving(c("age", "site"))$status, "confirmed")
  expect_match(waiving(c(dependent_entity = "Regulars"))$reasons$message, "Waived: Regulars.")
})

test_that("one verdict is shown by prints, glance(), the report and a saved pipeline", {
  data <- transform(linear_table(1520), copy = 2 * y)
  study <- guided_model(
    data, "y", c("x1", "copy"),
    models = "ols", ruleset = audit_ruleset("warn"), seed = 1, ledger = tempfile()
  )
  test <- open_test(study)
  for (x in list(study, study$comparison, test)) {
    expect_identical(x$verdict$reasons, study$verdict$reasons)
    expect_output(print(x), "Verdict: provisional")
    expect_identical(
      as.list(glance(x)[c("provisional", "verdict")]),
      list(provisional = TRUE, verdict = "provisional")
    )
  }
  headline <- as.character(page_headline(read_run(test, NULL, NULL)))
  expect_match(headline, "Verdict: provisional.*<code>copy</code>")
  loaded <- load_pipeline(save_pipeline(test, withr::local_tempfile()))
  expect_identical(loaded$saved$verdict, test$verdict)
  expect_output(print(loaded), "RMSE.*Verdict: provisional")
  again <- open_test(study$seal, loaded, ruleset = audit_ruleset(waive = "copy"))
  resaved <- load_pipeline(save_pipeline(again, withr::local_tempfile()))
  expect_identical(resaved$saved$verdict, again$verdict)
})

test_that("what cross_validate() and fit() did not check is unconfirmed", {
  compared <- cross_validate(learner_ols(), trees, split_folds(trees, "Volume", seed = 1), seed = 1)
  expect_identical(compared$verdict$reasons$code, "not_checked")
  expect_identical(glance(compared)$verdict, "unconfirmed")
  expect_false(glance(compared)$provisional)
  saved <- load_pipeline(save_pipeline(fit(compared, trees), withr::local_tempfile()))$saved
  expect_identical(saved$verdict$status, "unconfirmed")
})
