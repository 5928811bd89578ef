library(testthat)
library(leakguard)

test_check("leakguard")
