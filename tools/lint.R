# Lints all the R code in the checkout: Rscript tools/lint.R

# With the namespace loaded, lintr can tell the package's and the tests' own functions from
# undefined ones.
suppressWarnings(pkgload::load_all(compile = FALSE, helpers = TRUE, quiet = TRUE))

folders <- c("R", "tests", "bench", "tools", "vignettes", "inst", ".ci")
files <- list.files(folders, "[.](R|Rmd)$", recursive = TRUE, full.names = TRUE)
lints <- do.call(rbind, lapply(files, function(file) as.data.frame(lintr::lint(file))))

writeLines(sprintf("%s:%d: %s", lints$filename, lints$line_number, lints$message))
cat(nrow(lints), "lints in", length(files), "files.\n")
quit(status = as.integer(nrow(lints) > 0L))
