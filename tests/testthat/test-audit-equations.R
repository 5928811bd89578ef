test_that("sums, products, ratios and their mixtures are printed", {
  data <- amounts()
  ab <- c("a", "b")
  abc <- c("a", "b", "c")
  expect_equation(transform(data, y = a + b), ab, "y = a + b on all 400 rows.")
  expect_equation(transform(data, y = round((a + b) / 2, 1)), ab, "y = (a + b) / 2")
  expect_equation(transform(data, y = 0.3 * a - 2 * b + 5), ab, "y = 0.3 * a - 2 * b + 5")
  expect_equation(transform(data, y = round(100 * a / b, 1)), ab, "y = 100 * a / b on all 400")
  expect_equation(transform(data, y = a / b^2), ab, "y = a / b^2")
  expect_equation(transform(data, y = a * b - c), abc, "y = a * b - c")
  expect_equation(transform(data, y = (a - b) / b), ab, "y = a / b - 1")
  expect_equation(transform(data, y = a / (a + b)), ab, "1 / y = b / a + 1")
  expect_equation(transform(data, c = c / 200, y = a * b * (1 - c / 200)), abc, "a * b * (1 - c)")
})

test_that("members may be unrelated to the target, with gaps and wrong rows", {
  data <- transform(amounts(), a = 1000 * a, b = 1000 * a + y)
  data$y[1:12] <- data$c[1:12]
  data$b[13:16] <- 1e9
  data$a[301:360] <- NA
  expect_lt(abs(cor(data$y, data$a, use = "complete.obs")), 0.1)
  expect_equation(data, c("a", "b"), "y = b - a on 95% of 340 rows")
})

test_that("the equation has the fewest terms", {
  data <- transform(amounts(), y = a + b + c, s = a + b)
  expect_match(compute_audit(data, "y")$blocks[[1L]]$message, "y = c + s on", fixed = TRUE)
})

test_that("a floor, a time of day and an absent fee do not hide an equation", {
  data <- amounts()
  expect_equation(transform(data, y = pmax(a - b, 0)), c("a", "b"), "where `y` is not 0")
  fee <- rep_len(c(0.5, 0.5, 3.3), 400L)
  expect_equation(transform(data, b = y + a + fee), c("a", "b"), "the values -3.3 and -0.5")
  clock <- function(minutes) 100 * (minutes %/% 60) + minutes %% 60
  data <- transform(data, y = round(y), a = round(400 + 8 * pmin(a, 90)))
  expect_equation(transform(data, b = clock(a + y), a = clock(a)), c("a", "b"), "minutes(b)")
})

test_that("equations are found among more columns than rows", {
  data <- noise_table(300L, 400L)
  members <- paste0("x", 1:6)
  expect_equation(transform(data, y = rowSums(data[members])), members, "on all 300 rows")
  hidden <- transform(data, x1 = 50 * x1, x2 = 50 * x2, x3 = y + 50 * x1 + 50 * x2)
  expect_equation(hidden, members[1:3], "y = x3 - x1 - x2")
})

test_that("available members are cleared as long as another stays out", {
  data <- transform(amounts(), total = y + a + b)
  known <- c(a = "available", b = "available")
  expect_equation(data, "total", "as long as `total` stays out", availability = known)
  known["total"] <- "available"
  expect_equation(data, c("a", "b", "total"), "cannot all be available", availability = known)
})

test_that("columns that rebuild a leaky one are questioned", {
  found <- leaks_in(transform(amounts(), s = a + b + c, y = a + b + c > 70))
  expect_identical(found$code, c(rep("rebuilt_leakage", 3L), "target_cut"))
})

test_that("taking the target's logarithm does not hide its parts", {
  data <- amounts()
  expect_equation(transform(data, y = log(a + b)), c("a", "b"), "exp(y) = a + b on all 400")
  expect_equation(transform(data, y = round(log1p(a + b), 3)), c("a", "b"), "exp(y) = a + b + 1")
  expect_equation(transform(data, y = log10(a + b + c)), c("a", "b", "c"), "10^y = a + b + c")
})
