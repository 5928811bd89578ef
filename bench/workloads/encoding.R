# Target encoding against the same cross-fitting written by hand with collapse.

encode_by_hand <- function(input) {
  level <- input$data$level
  y <- input$data$y
  encoded <- numeric(length(y))
  for (fold in 1:5) {
    held_out <- input$folds == fold
    trained <- collapse::whichv(held_out, FALSE)
    means <- collapse::fmean(y[trained], level[trained], use.g.names = FALSE)
    encoded[held_out] <- means[level[held_out]]
  }
  encoded
}

list(
  list(
    name = "`target_encode()`, 5 inner folds, 1e6 rows, 1e4 levels", peer = "collapse, by hand",
    must = 2, aim = 4,
    setup = function() {
      set.seed(1)
      level <- sample(1e4, 1e6, replace = TRUE)
      data <- data.frame(level = factor(level), y = rnorm(1e4)[level] + rnorm(1e6))
      list(data = data, folds = sample(rep_len(1:5, 1e6)))
    },
    # We draw our own folds in the timed call, and the peer is handed its folds.
    ours = function(input) target_encode(input$data, "y", "level", smoothing = 0, seed = 1),
    theirs = encode_by_hand,
    agree = function(ours, theirs, input) {
      same_folds <- target_encode(input$data, "y", "level", smoothing = 0, folds = input$folds)
      isTRUE(all.equal(same_folds$data$level, theirs)) && cor(ours$data$level, theirs) > 0.99
    }
  )
)
