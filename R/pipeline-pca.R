#' Principal components
#'
#' A [step][steps] that replaces numeric columns by their leading principal components, `PC1`, `PC2`
#' and so on, as `prcomp(scale. = TRUE)` finds them on the training rows. Each column is centred and
#' divided by its population standard deviation first, and a value that is still missing counts as
#' the mean. Each component's largest loading is positive.
#'
#' It takes up to 2,000 columns, or any number with up to 2,000 rows.
#'
#' @param components How many components to keep, at most. Several values are tuned.
#' @param variance With `components = NULL`, the share of the variance that they must hold.
#' @param columns Names of the raw columns to act on. `NULL` takes all that are numeric at that
#'   point. The 0/1 columns of a factor are taken only if it is named.
#' @return A step, for [pipeline()].
#' @examples
#' model <- fit(pipeline(prep_pca(components = 1:4), learner_ols()), mtcars, "mpg", seed = 1)
#' tidy(model)
#' @export
prep_pca <- function(components = NULL, variance = 0.95, columns = NULL) {
  if (!is.null(components) && !missing(variance)) {
    bad_input("Give `components` or `variance`, not both.")
  }
  new_step("pca", columns, list(
    components = as_grid(components, or_null(check_count)),
    variance = as_grid(variance, check_positive_share)
  ))
}
