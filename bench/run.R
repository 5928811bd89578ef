# Times leakguard beside its peers and prints a Markdown table.
#
#   Rscript bench/run.R [regex] [--times N] [--ours-only]
#
# The regular expression picks workloads by "<file name>: <workload name>". The exit status is 1 if
# a workload fails, disagrees with its peer or misses the ratio that it must reach.

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1L])
script <- gsub("~+~", " ", script, fixed = TRUE)
arguments <- commandArgs(trailingOnly = TRUE)

# BLAS and OpenMP read their thread counts as R starts, so start again if they are not yet set.
if (Sys.getenv("OPENBLAS_NUM_THREADS") != "2" || Sys.getenv("OMP_NUM_THREADS") != "2") {
  Sys.setenv(OPENBLAS_NUM_THREADS = "2", OMP_NUM_THREADS = "2")
  quit(status = system2(file.path(R.home("bin"), "Rscript"), shQuote(c(script, arguments))))
}

library(leakguard)
harness <- new.env()
sys.source(file.path(dirname(script), "harness.R"), harness)

settings <- harness$parse_arguments(arguments)
workloads <- harness$find_workloads(file.path(dirname(script), "workloads"), settings$pattern)
harness$use_two_threads()
harness$print_heading(settings$times)
passed <- vapply(workloads, harness$report_workload, logical(1L), settings = settings)
quit(status = as.integer(!all(passed)))
