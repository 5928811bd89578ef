# The balance of grouped, stratified folds beside scikit-learn's StratifiedGroupKFold.
# Run from the repository's root. PYTHON names an interpreter that has scikit-learn.
library(leakguard)
set.seed(1)

designs <- data.frame(
  groups = c(15, 30, 30, 60, 100, 100, 500),
  classes = c(2, 2, 3, 5, 2, 3, 4),
  mixed = c(TRUE, FALSE, TRUE, TRUE, FALSE, TRUE, TRUE),
  k = c(3, 5, 5, 5, 10, 5, 5)
)
trials <- 30L

# Log-normal group sizes, and classes each half as common as the one before.
simulate <- function(design) {
  sizes <- ceiling(rlnorm(design$groups, 1.8, 1.1))
  shares <- 0.5^seq_len(design$classes)
  draw <- function(size) {
    own <- shares * rexp(design$classes)
    rep_len(sample.int(design$classes, if (design$mixed) size else 1L, TRUE, own), size)
  }
  data.frame(k = design$k, group = rep(seq_along(sizes), sizes), y = unlist(lapply(sizes, draw)))
}

# In percentage points. `classes` is the quantity that scikit-learn minimises: the mean over classes
# of the standard deviation of the folds' shares of that class. `mix` is the largest distance of a
# fold's class proportion from the data's.
imbalance <- function(fold, data) {
  counts <- table(factor(fold, seq_len(data$k[1L])), data$y)
  spread <- function(x) sqrt(mean((x / sum(x) - 1 / length(x))^2))
  mix <- sweep(counts / pmax(rowSums(counts), 1), 2L, colSums(counts) / sum(counts))
  classes <- mean(apply(counts, 2L, spread))
  100 * c(classes = classes, sizes = spread(rowSums(counts)), mix = max(abs(mix)))
}

design_of <- rep(seq_len(nrow(designs)), each = trials)
cases <- lapply(seq_along(design_of), \(case) cbind(case, simulate(designs[design_of[case], ])))
files <- tempfile(c("cases", "folds"))
write.csv(do.call(rbind, cases), files[1L], row.names = FALSE)
status <- system2(Sys.getenv("PYTHON", "python3"), c("bench/studies/split_balance.py", files))
stopifnot(status == 0L)
peer <- split(read.csv(files[2L]), rep(seq_along(cases), vapply(cases, nrow, 0L)))

results <- simplify2array(lapply(seq_along(cases), function(case) {
  data <- transform(cases[[case]], y = factor(y))
  folds <- split_folds(data, "y", data$k[1L], group_variable = "group", seed = case)
  ours <- integer(nrow(data))
  for (i in seq_along(folds)) ours[folds[[i]]$test_idx] <- i
  vapply(c(list(ours = ours), peer[[case]]), imbalance, numeric(3L), data)
}))

for (measure in rownames(results)) {
  values <- t(results[measure, , ])
  level <- values[, "ours"] <= values[, "plain"] + 1e-9
  cat("\nImbalance of", measure, "\n")
  means <- round(rowsum(values, design_of) / trials, 2L)
  print(cbind(designs, means, no_worse = paste0(tapply(level, design_of, sum), "/", trials)))
}
