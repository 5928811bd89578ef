# Starts the fuzzer's corpus with a small model of every learner: Rscript tools/write-fuzz-seeds.R

library(leakguard)

folder <- "fuzz/corpus/model"
dir.create(folder, showWarnings = FALSE, recursive = TRUE)

# fuzz/model.rs predicts from columns of these kinds, in this order.
set.seed(1)
data <- data.frame(
  a = rnorm(24), b = c(NA, rnorm(23)), c = gl(3, 1, 24), d = gl(3, 8, ordered = TRUE)
)
signal <- data$a + as.integer(data$c) + rnorm(24)
targets <- list(number = signal, two = cut(rank(signal), 2), three = cut(rank(signal), 3))

any_target <- list(
  baseline = learner_baseline(), forest = learner_forest(2), svm = learner_svm(1, 0.2),
  linear_svm = learner_svm(1, kernel = "linear"), boost = learner_boost(2),
  elastic_net = learner_elastic_net(0.05), components = pipeline(prep_pca(), learner_forest(1)),
  encoded = pipeline(prep_impute(), prep_target_encode("c"), prep_select(3), learner_forest(1))
)
regressors <- list(
  ols = learner_ols(), ridge = learner_ridge(1), huber = learner_huber(), gp = learner_gp(2, 0.1),
  stack = learner_stack(learner_ridge(1), learner_forest(2)),
  custom = learner_custom(function(x, y) mean(y), function(model, x) rep(model, nrow(x)))
)
classifiers <- list(
  logistic = learner_logistic(1), rebalanced = pipeline(prep_rebalance(), learner_logistic(1))
)

for (task in names(targets)) {
  models <- c(any_target, if (task == "number") regressors else classifiers)
  for (name in names(models)) {
    model <- fit(models[[name]], cbind(data, y = targets[[task]]), "y", seed = 1)
    # The first 16 bytes are the header, which the fuzzer writes for itself.
    writeBin(model$payload[-(1:16)], file.path(folder, paste0(name, "-", task)))
  }
}

# Models of earlier formats lead the fuzzer into the migrations.
for (path in Sys.glob("tests/testthat/fixtures/format-*/*.leakguard")) {
  name <- paste0(basename(dirname(path)), "-", basename(path))
  writeBin(load_pipeline(path)$payload[-(1:16)], file.path(folder, name))
}
