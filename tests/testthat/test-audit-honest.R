# Strong predictors that come close to a trace of derivation, beside the leaks that they resemble.

test_that("noise that fits within a whole number's rounding is not an equation", {
  for (n in c(100L, 600L)) {
    dose <- sample(30, n, TRUE)
    data <- data.frame(dose, y = 10 * dose + rnorm(n, 0, 1.5))
    few <- sample(8, n, TRUE)
    expect_no_leak(data.frame(few, y = 10 * few + rnorm(n, 0, 1.5)))
    expect_leak(data, "dose", "target_copy", "warn", text = "in the same order")
  }
  data <- data.frame(a = sample(100, 2000, TRUE), b = sample(100, 2000, TRUE))
  expect_no_leak(transform(data, y = 3 * a + 2 * b + rnorm(2000)))
  data <- transform(20 * amounts(), e = round((y + a) / 3))
  expect_equation(data, c("a", "e"), "y = 3 * e - a on all 400 rows, to within rounding")
})

test_that("a small count in an equation is taken as exact", {
  data <- transform(amounts(100L), k = rep(1:5, 20))
  expect_equation(transform(data, e = round(y / k, 1)), c("e", "k"), "y = e * k")
})

test_that("rounding to significant digits need not fill its bound", {
  data <- transform(amounts(), y = 19 + y / 10)
  expect_equation(transform(data, e = signif(y / a, 4)), c("a", "e"), "y = a * e")
})

test_that("dates held as text take part in equations", {
  start <- as.Date("1999-06-01") + sample(2000, 200)
  data <- data.frame(y = rpois(200, 40), a = format(start))
  data$b <- format(start + data$y)
  expect_equation(data, c("a", "b"), "y = b - a on all 200 rows.")
})

test_that("classes that meet in their tails are no cut, however unequal their spreads", {
  y <- rep(c("no", "yes"), c(320, 80))
  for (i in 1:5) {
    expect_no_leak(data.frame(y, a = exp(rnorm(400, 3.3 * (y == "yes"), 0.6))))
    expect_no_leak(data.frame(y, a = rnorm(400, 9 * (y == "yes"), 1 + 2 * (y == "yes"))))
    expect_no_leak(data.frame(y, a = rpois(400, ifelse(y == "yes", 14, 1))))
    a <- rlnorm(400)
    expect_leak(data.frame(a, y = a > 2), "a", "target_cut")
  }
})

test_that("a flag for being out of range is a cut, and a wider spread is not", {
  data <- data.frame(a = 1:100 + 0.5, b = sin(1:100))
  data$y <- data$a < 20 | data$a > 70
  text <- "from 1.5 to 19.5, \"FALSE\" from 20.5 to 69.5, \"TRUE\" from 70.5 to 100.5"
  expect_leak(data, "a", "target_cut", text = text)
  expect_leak(data, "y", "target_cut", text = "`y` is `a` cut into 3 ranges", target = "a")
  withr::local_seed(1)
  expect_no_leak(transform(data, a = rnorm(100, 0, ifelse(y, 10, 1))))
})

test_that("running totals are not copies of one another", {
  for (rate in c(20, 2000)) {
    total <- cumsum(rpois(201, rate))
    expect_no_leak(data.frame(y = total[-1], y_lag1 = total[-201]))
    expect_leak(data.frame(y = total, a = sqrt(total)), "a", "target_copy")
  }
  expect_leak(data.frame(y = total, a = cumsum(rexp(201))), "a", "target_copy", "warn")
})

test_that("entities that each have one class are asked about, not blocked", {
  who <- rep(1:12, 10)
  data <- data.frame(y = who > 6, a = letters[who], b = round(sin(who), 2))
  expect_leak(data, c("a", "b"), "nested_categories", "warn", text = "`group_variable`")
  expect_leak(data.frame(y = who %in% 4:9, a = who / 8), "a", "nested_categories", "warn")
})

test_that("labels that were handed out by class are asked about, not blocked", {
  expect_leak(CO2, "Plant", "nested_categories", "warn", "`group_variable`", target = "Type")
  ordered <- data.frame(a = ordered(rep(1:30, 1:30)))
  expect_leak(transform(ordered, y = a > 20), "a", "target_cut", "warn")
  visits <- data.frame(a = rep(1:60, 4), y = 1:60 > 30)
  expect_leak(visits, "a", "target_cut", "warn")
  uneven <- rep(1:60, 2 + 1:60 %% 5)
  expect_leak(data.frame(subject = uneven, y = uneven > 30), "subject", "target_cut", "warn")
  expect_leak(data.frame(score = uneven, y = uneven > 30), "score", "target_cut")
})

test_that("the traits of entities that each have one measurement are no proof", {
  who <- rep(1:8, 25)
  data <- data.frame(y = round(10 * sin(who), 2), a = letters[who])
  expect_leak(data, "a", "nested_categories", "warn")
  expect_leak(transform(data, a = as.character(y)), "a", "target_copy")
  expect_leak(transform(data, a = rank(y)), "a", "target_copy")
  expect_leak(transform(data, y = who), "a", "target_copy")
  ages <- c(23, 24, 31, 38, 44, 52, 59, 70)[who]
  expect_leak(data.frame(a = ages, y = who %in% c(1, 4, 6)), "a", "nested_categories", "warn")
})

test_that("a small table proves less", {
  expect_leak(transform(amounts(100L), y = a > 20), "a", "target_cut", "warn")
  expect_leak(transform(amounts(100L), y = a > b), c("a", "b"), "target_comparison", "warn")
  expect_leak(transform(amounts(100L), z = y > 20), "z", "target_cut")
  withr::local_seed(3)
  dose <- sample(100, 60, TRUE)
  expect_leak(data.frame(dose, y = 3 * dose + rnorm(60, 0, 0.7)), "dose", "target_copy", "warn")
})

test_that("means that were taken out of fold give nothing away", {
  g <- sample(12, 1200, TRUE)
  for (y in list(3 * g + rnorm(1200), rbinom(1200, 1, g / 13))) {
    data <- data.frame(y, g = letters[g])
    data$z <- target_encode(data, "y", "g", seed = 1)$data$g
    expect_no_leak(data)
  }
})
