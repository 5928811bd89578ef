# A curved surface in three predictors of unlike sizes.
kernel_table <- function(n, seed = 1) {
  withr::with_seed(seed, {
    table <- data.frame(a = rnorm(n), b = runif(n, 100, 300), c = rexp(n))
    table$y <- 50 + 10 * sin(2 * table$a) + table$b * table$c / 50 + rnorm(n)
    table
  })
}

population_sd <- function(x) sqrt(mean((x - mean(x))^2))

# The columns of `x`, on the scale that the training rows give.
scale_as <- function(x, training) scale(x, colMeans(training), vapply(training, population_sd, 0))

# Prices that decay with age at a rate set by the make, with two steps that no smooth curve has.
used_cars <- function(n, seed) {
  withr::with_seed(seed, {
    make <- factor(sample(3L, n, replace = TRUE), 1:3, c("plain", "family", "luxury"))
    years <- runif(n, 0.5, 12)
    distance <- runif(n, 0, 15) + years * runif(n, 6, 14)
    crashes <- rbinom(n, 2L, 0.15)
    undamaged <- 3 + c(19.5, 26, 35)[make] * exp(-years / c(5, 6.7, 9)[make]) - distance / 67
    steps <- 3 * (years < 1.5) - 3 * (years > 8 & distance > 100)
    worth <- undamaged * 0.85^crashes + steps
    data.frame(make, years, distance, crashes, price = pmax(worth + rnorm(n), 0.3))
  })
}
