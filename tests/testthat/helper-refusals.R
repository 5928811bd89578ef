# Each `call ~ "words"` has to end in an error of that class whose message holds the words.
expect_refusals <- function(..., class = "leakguard_bad_input") {
  for (case in list(...)) {
    testthat::expect_error(
      eval(case[[2L]], environment(case)), case[[3L]],
      fixed = TRUE, class = class, label = deparse1(case[[2L]])
    )
  }
}
