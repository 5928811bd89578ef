# Hands generated odd tables, arguments and damaged models to the package, in child processes.
#   Rscript bench/studies/odd-inputs.R [cases = 10000] [first case = 1]

arguments <- as.integer(c(commandArgs(trailingOnly = TRUE), NA, NA))
n_cases <- if (is.na(arguments[1L])) 10000L else arguments[1L]
cases <- seq(if (is.na(arguments[2L])) 1L else arguments[2L], length.out = n_cases)

run_batch <- function(cases) {
  helpers <- new.env(parent = asNamespace("leakguard"))
  for (file in c("helper-odd.R", "helper-pipelines.R")) {
    sys.source(file.path("tests/testthat", file), helpers)
  }
  models <- helpers$stored_models("tests/testthat/fixtures/format-1")
  new_data <- helpers$visits()[1:5, ]
  damage <- function(case) {
    helpers$damaged_outcome(models[[case %% length(models) + 1L]], new_data, case)
  }
  damages <- as.vector(outer(0:9, 10L * cases, `+`))
  rbind(
    data.frame(kind = "input", case = cases, outcome = vapply(cases, helpers$odd_outcome, "")),
    data.frame(kind = "payload", case = damages, outcome = vapply(damages, damage, ""))
  )
}

in_child <- function(cases) {
  tryCatch(
    callr::r(run_batch, list(cases), timeout = length(cases)),
    error = function(cause) data.frame(kind = "batch", case = cases[1L], outcome = "crash or hang")
  )
}

outcomes <- do.call(rbind, lapply(split(cases, (seq_along(cases) - 1L) %/% 1000L), in_child))
sound <- outcomes$outcome %in% c("result", "classed error")
print(table(outcomes$kind, ifelse(sound, outcomes$outcome, "fault")))
faults <- outcomes[!sound, ]
faults <- faults[!duplicated(substr(faults$outcome, 1L, 50L)), ]
writeLines(sprintf("%s %d: %s", faults$kind, faults$case, substr(faults$outcome, 1L, 160L)))
quit(status = as.integer(nrow(faults) > 0L))
