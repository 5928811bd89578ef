study_of <- function(data, ...) {
  suppressMessages(guided_model(data, "y", models = "forest", seed = 1, ledger = tempfile(), ...))
}
flattering <- function(study) study$dependence[study$dependence$status == "flatters", ]
normals <- function(n, p) as.data.frame(matrix(rnorm(n * p), n))
wandering <- function(n) c(stats::filter(rnorm(n, sd = 0.2), 0.98, "recursive"))

# The study with the arguments that its first row of `dependence` says to declare.
as_advised <- function(data, study, ...) {
  advice <- eval(str2lang(paste0("list(", study$dependence$declare[1], ")")))
  do.call(study_of, c(list(data), utils::modifyList(list(...), advice)))
}

visits <- function() {
  patients <- data.frame(age = sample(20:80, 60, TRUE), height = round(rnorm(60, 170, 10)))
  rows <- transform(patients[rep(1:60, 6), ], dose = runif(360))
  cbind(rows, y = rows$dose + rnorm(60) + rnorm(360, sd = 0.3))
}

test_that("an entity without an id is found, and can be declared or accepted", {
  data <- withr::with_seed(1, visits())
  study <- study_of(data)
  expect_identical(flattering(study)$columns, "age, height")
  expect_gt(flattering(study)$kept_whole, 1.2 * flattering(study)$declared)
  expect_identical(study$verdict$status, "provisional")
  expect_output(print(study), "recur together")

  declared <- as_advised(data, study)
  expect_false(glance(declared)$provisional)
  expect_setequal(declared$predictors, c("age", "height", "dose"))
  expect_length(on_both_sides(paste(data$age, data$height), declared$split), 0)
  for (answer in list("entity", c("age", "height"))) {
    same <- study_of(data, predict_for_same = answer)
    expect_false(glance(same)$provisional)
    expect_identical(same$dependence$status[1], "answered")
  }
  expect_error(study_of(data, predict_for_same = "who"), "who", class = "leakguard_bad_input")
})

test_that("a comma in an entity's name changes nothing in the verdict", {
  reasons <- function(name, ...) {
    data <- withr::with_seed(1, visits())[c("dose", "y")]
    data[[name]] <- rep(paste0("p", 1:60), 6)
    study_of(data, ...)$verdict$reasons[c("code", "effect", "with", "without")]
  }
  expect_identical(reasons("patient, id"), reasons("patient id"))
  waived <- reasons("patient, id", ruleset = audit_ruleset(waive = "patient, id"))
  expect_false("provisional" %in% waived$effect)
})

test_that("a test by hand is checked too, and the test rows play no part", {
  data <- withr::with_seed(1, visits())
  split <- split_holdout(data, "y", seed = 1)
  seal <- seal_test(data, split, ledger = tempfile())
  model <- fit(learner_ols(), seal$development, "y")
  expect_true(glance(open_test(seal, model))$provisional)
  expect_false(glance(open_test(seal, model, predict_for_same = "entity"))$provisional)

  poisoned <- data
  poisoned[split$test_idx, c("age", "height", "dose")] <- seq_len(3 * length(split$test_idx))
  expect_identical(
    study_of(poisoned, split = split)$dependence, study_of(data, split = split)$dependence
  )
})

test_that("a declared group or time does not silence a second entity", {
  withr::local_seed(2)
  cells <- expand.grid(a = 1:24, b = 1:20)
  data <- data.frame(a = paste0("a", cells$a), b = LETTERS[cells$b], x = rnorm(480))
  data$y <- data$x + rnorm(20)[cells$b] + rnorm(480, sd = 0.4)
  study <- study_of(data, group_variable = "a")
  expect_identical(flattering(study)$declare, 'group_variable = list("a", "b")')
  expect_false(glance(as_advised(data, study))$provisional)
  data$a <- as.Date("2020-01-01") + cells$a
  expect_identical(flattering(study_of(data, time_index_variable = "a"))$columns, "b")
})

test_that("the order of a series is found, also by a clock among shuffled rows", {
  withr::local_seed(3)
  data <- data.frame(a = wandering(400), b = wandering(400), y = wandering(400))
  study <- study_of(data)
  expect_identical(flattering(study)$declare, "row_order = TRUE")
  expect_false(glance(as_advised(data, study))$provisional)
  shuffled <- cbind(data, k = 1:400)[sample(400), ]
  expect_identical(flattering(study_of(shuffled))$declare[1], 'time_index_variable = "k"')
  ranked <- transform(data.frame(a = rnorm(400)), y = a + rnorm(400))
  expect_identical(nrow(flattering(study_of(transform(ranked, k = rank(y))))), 0L)
})

test_that("places and tight clusters are found, and can be declared", {
  withr::local_seed(4)
  site <- rep(1:25, 14)
  around <- function(p, sd) normals(25, p)[site, ] + normals(350, p) * sd
  y <- rnorm(25)[site] + rnorm(350, sd = 0.5)
  places <- cbind(around(2, 0.03), x = rnorm(350), y)
  study <- study_of(places)
  expect_match(flattering(study)$declare, '^coordinates = c\\("V1", "V2"\\), buffer')
  expect_false(glance(as_advised(places, study))$provisional)

  data <- cbind(around(8, 0.15), y)
  expect_identical(flattering(study_of(data))$structure, "clusters")
  data$cluster <- cluster_rows(data, paste0("V", 1:8))
  expect_identical(data$cluster, site)
  expect_false(glance(study_of(data, group_variable = "cluster"))$provisional)
  expect_error(cluster_rows(iris, "Species"), "two numeric", class = "leakguard_bad_input")
})

test_that("an oversampled table is provisional", {
  withr::local_seed(5)
  data <- cbind(normals(200, 3), y = rep(c("no", "yes"), c(180, 20)))
  study <- study_of(data[c(1:180, rep(181:200, 9)), ])
  expect_identical(flattering(study)$structure, "oversampling")
  expect_match(flattering(study)$message, "interval")
})

test_that("independent rows are left in peace", {
  withr::local_seed(6)
  smooth <- transform(normals(300, 3), y = 2 * V1 + V2^2 + rnorm(300, sd = 0.5))
  kind <- sample(5, 300, TRUE)
  tables <- list(
    by_target = smooth[order(smooth$y), ],
    by_predictor = smooth[order(smooth$V1), ],
    by_class = transform(smooth, y = y > 1)[order(smooth$y > 1), ],
    coarse = transform(round(normals(300, 4) + rnorm(300)), y = V1 + rnorm(300)),
    ages = transform(data.frame(age = sample(18:80, 300, TRUE)), y = age / 10 + rnorm(300)),
    kinds = transform(normals(300, 3) + 8 * kind, y = kind + rnorm(300))[order(kind), ]
  )
  for (name in names(tables)) {
    expect_identical(nrow(flattering(study_of(tables[[name]]))), 0L, label = name)
  }
})
