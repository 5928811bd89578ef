# How many repeated rows are taken for real copies: all should be in the first table, none in the
# second.
library(leakguard)
set.seed(1)

columns <- function(p, draw) {
  as.data.frame(replicate(p, draw(), simplify = FALSE), col.names = seq_len(p))
}
with_copies <- function(data, count) {
  data[c(seq_len(nrow(data)), sample(nrow(data), count)), , drop = FALSE]
}
one_hot <- function(data) {
  as.data.frame(do.call(cbind, lapply(data, \(x) outer(x, unique(x), "==") + 0)))
}
# Columns that copy `latent`, but for a share of their values that is drawn afresh.
echoes <- function(p, latent, share) {
  columns(p, \() ifelse(runif(length(latent)) < share, sample(latent), latent))
}
readings <- function(p, latent, sd, digits) {
  columns(p, \() round(latent + rnorm(length(latent), sd = sd), digits))
}
normal <- function(n, p) columns(p, \() rnorm(n))

real <- list(
  "5 normal columns, one copy" = \() with_copies(normal(1000, 5), 1),
  "2 normal columns, 5 copies" = \() with_copies(normal(200, 2), 5),
  "1 normal column, 10% copied" = \() with_copies(normal(300, 1), 30),
  "20 rows, all copied" = \() with_copies(normal(20, 3), 20),
  "bootstrap sample" = \() normal(1000, 4)[sample(1000, replace = TRUE), ],
  "every row 5 times" = \() normal(200, 4)[rep(1:200, 5), ],
  "minority oversampled 20 times" = \() normal(500, 4)[c(1:480, rep(481:500, 20)), ],
  "6 columns of one decimal" = \() with_copies(round(normal(1000, 6), 1), 30),
  "30 fair flags" = \() with_copies(columns(30, \() runif(1000) < 0.5), 50),
  "12 five-point items" = \() with_copies(columns(12, \() sample(5, 1000, TRUE)), 50),
  "age, income, sex" = function() {
    people <- list(sample(18:80, 1000, TRUE), round(rlnorm(1000, 10)), sample(2, 1000, TRUE))
    with_copies(as.data.frame(people, col.names = 1:3), 50)
  },
  "iris twice" = \() rbind(iris, iris)[1:4],
  "mtcars, 8 copies" = \() with_copies(mtcars[-1], 8),
  "faithful twice" = \() unique(faithful)[rep(1:256, 2), ],
  "Boston, 20 copies" = \() with_copies(MASS::Boston[-14], 20)
)

chance <- list(
  "3 five-point items" = \() columns(3, \() sample(5, 1000, TRUE)),
  "12 fair flags" = \() columns(12, \() runif(2000) < 0.5),
  "18 fair flags" = \() columns(18, \() runif(3000) < 0.5),
  "40 rare flags" = \() columns(40, \() runif(2000) < 0.03),
  "2 factors of 40 levels" = \() columns(2, \() factor(sample(40, 2000, TRUE))),
  "3 one-hot factors" = \() one_hot(columns(3, \() sample(8, 1000, TRUE))),
  "20 flags of one trait, 5% noise" = \() echoes(20, runif(2000) < 0.5, 0.1),
  "40 flags of one trait, 1% noise" = \() echoes(40, runif(2000) < 0.5, 0.02),
  "12 items of 8 types, 5% noise" = \() echoes(12, sample(8, 1500, TRUE), 0.05),
  "10 correlated ratings" = \() readings(10, rnorm(2000), 0.3, 0),
  "30 flags of 40 types, 1% noise" = function() {
    type <- sample(40, 2000, TRUE)
    columns(30, \() xor((runif(40) < 0.5)[type], runif(2000) < 0.01))
  },
  "6 flags, each 4 times" = \() columns(6, \() runif(400) < 0.5)[rep(1:6, 4)],
  "sums of 3 dice" = function() {
    dice <- columns(3, \() sample(6, 800, TRUE))
    with(dice, data.frame(X1 + X2, X2 + X3, X1 + X3, X1 * X2, X1 - X3, X2 * X3))
  },
  "a dose and its transforms" = function() {
    dose <- sample(100, 600, TRUE)
    data.frame(dose, dose^2, log(dose), dose %% 7)
  },
  "30 products' attributes" = \() normal(30, 6)[sample(30, 1000, TRUE), ],
  "product attributes and a weekday" = function() {
    cbind(normal(60, 6)[sample(60, 1000, TRUE), ], day = sample(7, 1000, TRUE))
  },
  "2 columns of one decimal" = \() round(normal(2000, 2), 1),
  "3 correlated, one decimal" = \() readings(3, rnorm(2000), 0.1, 1),
  "Titanic passengers" = \() as.data.frame(Titanic)[rep(1:32, Titanic), 1:3],
  "warpbreaks" = \() warpbreaks[-1],
  "ChickWeight" = \() ChickWeight[c("Time", "Diet")]
)

judge <- function(make, trials = 10L) {
  counts <- replicate(trials, {
    data <- make()
    names(data) <- paste0("x", seq_along(data))
    repeats <- sum(duplicated(data))
    data$y <- rnorm(nrow(data))
    c(repeats, split_holdout(data, "y")$n_copies)
  })
  means <- rowMeans(counts)
  c(repeated_rows = means[1L], percent_copies = round(100 * means[2L] / means[1L], 1L))
}

print(t(vapply(real, judge, numeric(2L))))
print(t(vapply(chance, judge, numeric(2L))))
