# The largest distance of a fold's share of the rows, or of a class, from an even share.
imbalance <- function(tests, classes) {
  shares <- vapply(tests, function(rows) table(classes[rows]) / table(classes), numeric(2L))
  max(abs(c(shares, lengths(tests) / length(classes)) - 1 / length(tests)))
}

is_grouped_partition <- function(tests, groups) {
  identical(sort(unlist(tests, use.names = FALSE)), seq_along(groups)) &&
    !anyDuplicated(unlist(lapply(tests, function(rows) unique(groups[rows]))))
}

list(list(
  name = "split_folds(), grouped and stratified, 2e5 rows, 2e4 groups",
  peer = "rsample::group_vfold_cv",
  must = 20,
  aim = 60,
  setup = function() {
    # rsample needs each group to have one class.
    group <- sample.int(2e4, 2e5, replace = TRUE)
    class <- factor(sample(c("no", "yes"), 2e4, replace = TRUE, prob = c(0.8, 0.2)))
    data.frame(group = group, y = class[group], x1 = rnorm(2e5), x2 = rnorm(2e5))
  },
  ours = function(input) {
    leakguard::split_folds(input, "y", k = 5, group_variable = "group", seed = 1)
  },
  theirs = function(input) rsample::group_vfold_cv(input, group = "group", v = 5, strata = "y"),
  agree = function(ours, theirs, input) {
    ours <- lapply(ours, `[[`, "test_idx")
    theirs <- lapply(theirs$splits, rsample::complement)
    is_grouped_partition(ours, input$group) && is_grouped_partition(theirs, input$group) &&
      imbalance(ours, input$y) <= imbalance(theirs, input$y)
  }
))
