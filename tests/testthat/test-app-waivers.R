test_that("a block stops the way forward until it is waived with a reason", {
  tab <- local_tab(example = "cars93_guardrails")
  key <- tab$finding("target_adjacent_leakage")
  tab$fit("ols")
  tab$act("waive", key, "  ")
  tab$act("accept", key)
  expect_length(app_choices(tab$project())$waivers, 0L)
  expect_length(tab$errors(), 2L)
  expect_null(tab$project()$revisions)
  expect_false(grepl("fit-now", tab$shown("models")))

  tab$act("waive", key, "<i>Known</i> 50%s {x}")
  expect_match(tab$shown("audit"), "&lt;i&gt;Known&lt;/i&gt; 50%s {x}", fixed = TRUE)
  tab$fit("ols")
  expect_match(tab$shown("final"), "with a waiver.*Open the test")

  tab$act("unwaive", key)
  tab$open()
  expect_match(tab$shown("final"), "outdated")
  expect_null(tab$project()$opening)
  tab$act("mode", value = "warn")
  tab$fit("ols")
  expect_match(tab$shown("final"), "Provisional.*Open the test")
})

test_that("a warning that no choice can mend is accepted in one click", {
  tab <- local_tab(data.frame(x = sin(1:200), y = rep(c("rare", "a", "b"), c(6, 97, 97))))
  tab$declare(target = "y")
  tab$act("accept", tab$finding("rare_class"))
  expect_match(tab$shown("audit"), "Read and accepted")
})

test_that("a waiver never covers a finding that it did not answer", {
  findings <- data.frame(
    severity = "block", topic = c("leakage", "leakage", "leakage", "split"),
    code = c("strong", "declared", "strong", "entity"), predictor = c("a", "a", "b", "id")
  )
  waived <- function(...) {
    waiver <- function(at) c(as.list(findings[at, ]), reason = "why")
    names(app_waived_names(findings, lapply(c(...), waiver)))
  }
  expect_null(waived(1L))
  expect_identical(waived(1L, 2L), "a")
  expect_identical(waived(3L), "b")
  expect_setequal(waived(1L, 3L), c("b", "strong"))
  expect_identical(waived(4L), "entity")
})
