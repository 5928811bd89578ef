# Times the refusal of input past each size limit. Run it under a memory cap:
#   (ulimit -v 2500000; Rscript bench/studies/limits.R)

library(leakguard)
helpers <- new.env()
sys.source("tests/testthat/helper-limits.R", helpers)

refuse <- function(call) {
  start <- proc.time()[["elapsed"]]
  outcome <- class(tryCatch(call(), error = identity))[1L]
  data.frame(outcome, seconds = proc.time()[["elapsed"]] - start)
}
found <- do.call(rbind, lapply(helpers$oversized_calls(), refuse))
print(found)
quit(status = as.integer(any(found$outcome != "leakguard_too_large")))
