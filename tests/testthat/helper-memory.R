# Runs `call` in a forked child that may have only `megabytes` more memory. Returns "result",
# "refused" (by leakguard), "no memory" (R's own error), "crashed", or any other error's message.
outcome_with_memory <- function(call, megabytes) {
  force(call)
  capped <- function() {
    held <- grep("^VmSize", readLines("/proc/self/status"), value = TRUE)
    cap <- 1024 * as.double(gsub("\\D", "", held)) + 1e6 * megabytes
    stopifnot(system2("prlimit", c("--pid", Sys.getpid(), sprintf("--as=%.0f", cap))) == 0L)
    describe <- function(error) {
      text <- conditionMessage(error)
      if (grepl("allocate|memory exhausted", text)) "no memory" else text
    }
    finish <- function() {
      suppressMessages(suppressWarnings(call()))
      "result"
    }
    tryCatch(finish(), leakguard_too_large = function(error) "refused", error = describe)
  }
  child <- parallel::mcparallel(capped(), silent = TRUE)
  c(suppressWarnings(parallel::mccollect(child))[[1L]], "crashed")[1L]
}

# Stops at the first result, since more memory can only help.
outcomes_until_result <- function(call, megabytes) {
  force(call)
  gc()
  found <- character()
  for (cap in round(megabytes)) {
    found[as.character(cap)] <- outcome_with_memory(call, cap)
    if ("result" %in% found) break
  }
  found
}

# Each makes a call that is within the size limits, but needs hundreds of megabytes.
hungry_calls <- function() {
  numbers <- function(n, p = 3L, ...) {
    data.frame(x = matrix(stats::runif(n * p), n), y = stats::runif(n), ...)
  }
  labels <- function(n_levels, n) factor(sample.int(n_levels, n, replace = TRUE))
  classes <- function(n_classes, n) transform(numbers(n), y = labels(n_classes, n))
  fitting <- function(model) function(data) fit(model, data, "y", seed = 1)
  one_hot <- function(learner) fitting(pipeline(prep_one_hot(), learner))
  on <- function(data, call) {
    function() {
      withr::with_seed(1, force(data))
      function() call(data)
    }
  }
  list(
    linear = on(numbers(3e4, k = labels(3500, 3e4)), one_hot(learner_ols())),
    logistic = on(classes(250, 1e5), function(data) {
      predict(fitting(learner_logistic(1))(data[1:2000, ]), data, type = "prob")
    }),
    forest = on(numbers(5e4), fitting(learner_forest(500))),
    gp = on(numbers(9000), fitting(learner_gp(1, 0.1))),
    svm = on(numbers(1e4, k = labels(2000, 1e4)), one_hot(learner_svm(1, 1))),
    custom = on(
      numbers(1e5, k = labels(400, 1e5)),
      one_hot(learner_custom(function(x, y) 0, function(model, x) numeric(nrow(x))))
    ),
    splits = on(numbers(2e5), function(data) split_folds(data, "y", repeats = 200, seed = 1)),
    encoding = on(
      cbind(classes(200, 2e5), k = labels(50, 2e5)),
      function(data) target_encode(data, "y", "k", seed = 1)
    ),
    plot = on(compute_audit(cars, "dist"), function(audit) {
      withr::with_pdf(tempfile(), plot(audit))
    }),
    lags = on(numbers(5e5), function(data) add_lags(data, "y", 1:80, "x.1"))
  )
}
