# Prints what this R lacks for `tools/demo` or `tools/test`, on one line; nothing if all is there.

listed <- function(field) strsplit(read.dcf("DESCRIPTION", field)[1L], ",\\s*")[[1L]]
absent <- function(packages) Filter(function(name) !nzchar(system.file(package = name)), packages)
names_in <- function(field) sub("\\s*[(].*", "", listed(field))

oldest_r <- gsub("[^0-9.]", "", listed("Depends")[1L])
testing <- commandArgs(trailingOnly = TRUE)[1L] != "demo"
needed <- absent(c(names_in("Imports"), "MASS", if (testing) c("testthat", "withr")))

if (getRversion() < oldest_r) {
  cat("R ", oldest_r, " or later (found ", format(getRversion()), ")\n", sep = "")
} else if (length(needed)) {
  cat("R packages: install.packages(c(", toString(dQuote(needed, FALSE)), "))\n", sep = "")
}

optional <- setdiff(absent(names_in("Suggests")), needed)
if (testing && length(optional)) {
  message(
    "Tests that need these R packages will be skipped: ", toString(optional), ".\n",
    "`tools/test --all` runs them too, on conda-forge's R."
  )
}
