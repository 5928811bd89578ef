# Runs calls with ever more memory allowed, and counts how they end. R must never be the one to end.
#
#   Rscript bench/studies/memory-caps.R [regex]

library(leakguard)
options(leakguard.looks = tempfile())
helpers <- new.env()
sys.source("tests/testthat/helper-memory.R", helpers)

set.seed(1)
n <- 1e6
long <- data.frame(x = matrix(rnorm(5 * n), n), k = sample(letters, n, TRUE), t = sample(n))
long$g <- sprintf("g%d", sample(1e5, n, TRUE))
long$y <- long$x.1 + rnorm(n)
classes <- transform(long, y = cut(y, 5))
wide <- data.frame(x = matrix(rnorm(6e6), 3000), y = rnorm(3000))
linear <- list(learner_ridge(1:5))
study <- guided_model(long, "y", models = linear, group_variable = "g", seed = 1)

everyday <- alist(
  audit = compute_audit(long, "y"),
  wide_audit = compute_audit(wide, "y"),
  audit_split = audit_split(long[1:7e5, ], long[-(1:7e5), ], "y"),
  grouped_folds = split_folds(classes, "y", group_variable = "g"),
  time_holdout = split_holdout(long, "y", time_index_variable = "t"),
  rolling = add_rolling(long, "y", 5, "t", "g"),
  huber = huber_regression(y ~ x.1 + x.2 + k, long),
  guided = guided_model(classes, "y", models = list(learner_logistic(1)), seed = 1),
  wide_guided = guided_model(wide, "y", models = linear, seed = 1),
  open_test = open_test(study),
  diagnose = diagnose(study, by = "k"),
  report = write_report(study, tempfile())
)
calls <- c(
  helpers$hungry_calls(), lapply(everyday, function(call) function() function() eval(call))
)
calls <- calls[grepl(c(commandArgs(trailingOnly = TRUE), "")[1L], names(calls))]

outcomes_of <- function(name) {
  found <- helpers$outcomes_until_result(calls[[name]](), 10 * 1.3^(0:24))
  runs <- rle(found)
  cat(name, ": ", toString(paste(runs$values, "to", names(runs$values), "MB")), "\n", sep = "")
  found
}
found <- unlist(lapply(names(calls), outcomes_of))
print(table(found))
quit(status = as.integer(!all(found %in% c("result", "refused", "no memory"))))
