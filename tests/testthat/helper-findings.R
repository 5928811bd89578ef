# The rows of an audit's table that have one of `codes`.
findings_of <- function(audit, codes) {
  found <- as.data.frame(audit)
  found[found$code %in% codes, ]
}

# `n` rows of `p` independent measurements and an unrelated target `y`.
noise_table <- function(n, p, seed = 1L) {
  data <- with_seed(seed, as.data.frame(matrix(rnorm(n * (p + 1L)), n)))
  stats::setNames(data, c(paste0("x", seq_len(p)), "y"))
}

jittered <- function(data, sd = 0.01) data + with_seed(2L, rnorm(prod(dim(data)), sd = sd))
