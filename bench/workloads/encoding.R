# Target encoding against the quickest way that we found to write the same with collapse.

# One pass sums each level within each fold, and the other folds' sums follow by subtraction.
encode_by_hand <- function(data) {
  folds <- sample(rep_len(1:5, nrow(data)))
  n_levels <- nlevels(data$level)
  cell <- collapse::unattrib(data$level) + n_levels * (folds - 1L)
  cells <- structure(cell, N.groups = 5L * n_levels, class = c("qG", "na.included"))
  sums <- matrix(collapse::fsum(data$y, cells, use.g.names = FALSE, na.rm = FALSE), n_levels)
  counts <- matrix(tabulate(cell, 5L * n_levels), n_levels)
  list(folds = folds, encoded = ((rowSums(sums) - sums) / (rowSums(counts) - counts))[cell])
}

list(
  list(
    name = "`target_encode()`, 5 inner folds, 1e6 rows, 1e4 levels", peer = "collapse, by hand",
    must = 3, aim = 4,
    setup = function() {
      level <- sample(1e4, 1e6, replace = TRUE)
      data.frame(level = factor(level), y = rnorm(1e4)[level] + rnorm(1e6))
    },
    # Each side draws its own folds.
    ours = function(data) target_encode(data, "y", "level", smoothing = 0, seed = 1),
    theirs = encode_by_hand,
    agree = function(ours, theirs, data) {
      same_folds <- target_encode(data, "y", "level", smoothing = 0, folds = theirs$folds)
      isTRUE(all.equal(same_folds$data$level, theirs$encoded)) &&
        cor(ours$data$level, theirs$encoded) > 0.99
    }
  )
)
