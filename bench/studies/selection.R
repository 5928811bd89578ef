# Accuracy on 100 coin flips with 2,000 noise columns, when the best 20 are chosen inside the
# pipeline and when they are chosen before splitting: Rscript bench/studies/selection.R

library(leakguard)

one_table <- function(seed) {
  set.seed(seed)
  table <- as.data.frame(matrix(rnorm(100 * 2000), 100))
  y <- rbinom(100, 1, 0.5)
  peeked <- names(table)[order(-abs(cor(table, y)))[1:20]]
  table$y <- y
  splits <- split_folds(table, "y", seed = seed)
  accuracy <- function(model, predictors = NULL) {
    glance(cross_validate(model, table, splits, predictors, "accuracy", seed = seed))$value
  }
  c(
    inside = accuracy(pipeline(prep_select(20), learner_logistic(1))),
    before = accuracy(learner_logistic(1), peeked)
  )
}

accuracies <- vapply(1:200, one_table, numeric(2L))
print(
  round(cbind(mean = rowMeans(accuracies), std_error = apply(accuracies, 1L, sd) / sqrt(200)), 3L)
)
