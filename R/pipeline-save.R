#' Save and load a fitted pipeline
#'
#' `save_pipeline()` stores the preprocessing and the model in one file, with what is needed to
#' trust them later. The write is atomic: the file is either whole or as it was. Every later version
#' of leakguard opens it, and a damaged or newer file is a `leakguard_bad_payload` error.
#'
#' The file holds serialised R objects, and for [learner_custom()] R functions, so load only files
#' from a source that you trust.
#'
#' @param x The result of [fit()][fit.leakguard_pipeline], [guided_model()] or [open_test()]. Of the
#'   last two, the model and the scores are stored, and none of the rows.
#' @param path The file's path.
#' @param overwrite Whether to replace a file that exists.
#' @return `save_pipeline()` returns `path`, invisibly. `load_pipeline()` returns the
#'   `leakguard_model`, with its `$target`, input `$schema` and `$seed`, and in `$saved`: the
#'   `fingerprint` of the training data, the `scores` (`estimate` and `test`, where known), their
#'   [verdict], the package `versions` and the `date`. Printing it shows the score and its verdict.
#' @examples
#' path <- tempfile(fileext = ".leakguard")
#' save_pipeline(fit(learner_ridge(), mtcars, target = "mpg", seed = 1), path)
#' model <- load_pipeline(path)
#' predict(model, mtcars[1:3, ])
#' model$saved$versions
#' @export
save_pipeline <- function(x, path, overwrite = FALSE) {
  check_holds_model(x)
  path <- path.expand(check_string(path))
  if (dir.exists(path) || !dir.exists(dirname(path))) {
    bad_input("`path` must name a file in a folder that exists, not ", quoted(path), ".")
  }
  if (!check_flag(overwrite) && file.exists(path)) refuse_overwrite(path)
  model <- if (inherits(x, "leakguard_model")) x else x$model
  # A loaded model keeps its scores, until it is tested anew.
  model$saved <- x$saved %||% provenance(x, model)
  bytes <- core(rs_pack_bytes, serialize(model, NULL, version = 3L))
  write_file(path, function(draft) writeBin(bytes, draft))
  invisible(path)
}

#' @rdname save_pipeline
#' @export
load_pipeline <- function(path) {
  path <- path.expand(check_string(path))
  if (!utils::file_test("-f", path) || file.access(path, 4L) != 0L) {
    bad_input("`path` must name a file that can be read, not ", quoted(path), ".")
  }
  bytes <- tryCatch(
    core(rs_unpack_bytes, readBin(path, raw(), file.size(path))),
    leakguard_bad_payload = function(cause) {
      raise("bad_payload", "Could not open ", quoted(path), ". ", conditionMessage(cause))
    }
  )
  model <- on_failure(unserialize(bytes))
  if (!inherits(model, "leakguard_model")) {
    raise("bad_payload", quoted(path), " was not written by `save_pipeline()`.")
  }
  upgrade(model)
}

provenance <- function(x, model) {
  test <- if (inherits(x, "leakguard_test")) x
  study <- if (inherits(x, "leakguard_study")) x else test$study
  list(
    fingerprint = record_key(model$training$record),
    scores = list(
      estimate = study$comparison$estimate, test = test$metrics, second_look = test$second_look
    ),
    verdict = if (inherits(x, "leakguard_model")) unchecked_verdict() else upgrade(x)$verdict,
    reading = study$reading["arguments"], versions = package_versions(model), date = Sys.Date()
  )
}

# An R learner may rely on any package that is loaded.
package_versions <- function(model) {
  packages <- unique(c("leakguard", if (!is.null(model$external)) sort(loadedNamespaces())))
  version_of <- function(package) as.character(getNamespaceVersion(package))
  c(R = paste0(R.version$major, ".", R.version$minor), vapply(packages, version_of, ""))
}
