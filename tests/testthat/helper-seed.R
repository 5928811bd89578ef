# Every test starts from one seed, so that it passes or fails alike in any run and in any order.
test_that <- function(desc, code) {
  withr::local_seed(1)
  eval(substitute(testthat::test_that(desc, code)), parent.frame())
}
