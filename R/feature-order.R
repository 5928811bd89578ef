# The core gets the predictors in byte order, so that their order cannot shape a result. These put
# its features back in the user's order.

# Adds `places` to the dataset: for each name that a feature may have, its predictor's position.
with_feature_places <- function(problem) {
  predictors <- as.character(names(problem$schema))
  place <- match(predictors, enc2utf8(problem$predictors))
  derive <- function(column) {
    suffixes <- if (length(column$labels)) c(column$labels, problem$dataset$target$labels)
    paste0(column$name, "_", suffixes, recycle0 = TRUE)
  }
  derived <- lapply(unname(problem$schema), derive)
  problem$dataset$places <- rlang::set_names(
    c(place, rep(place, lengths(derived))), c(predictors, unlist(derived))
  )
  problem
}

feature_order <- function(features, places) {
  place <- as.integer(places)[match(features, names(places))]
  # The core numbers a name that an earlier feature has taken.
  numbered <- is.na(place)
  stems <- sub("_[0-9]+$", "", features[numbered])
  place[numbered] <- rev(as.integer(places))[match(stems, rev(names(places)))]
  order(place)
}
