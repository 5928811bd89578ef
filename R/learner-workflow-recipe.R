# Edits a recipe's specification: what it holds of data, and which columns it reads.

# A recipe with no rows, no levels and nothing learned.
blank_recipe <- function(recipe) {
  need_package("recipes", "to prep a recipe")
  recipe$steps <- if (length(recipe$steps)) lapply(recipe$steps, untrained_step)
  for (step in recipe$steps) {
    if (inherits(step, reordering_steps) && !isTRUE(step$skip)) {
      bad_input(
        "`", class(step)[1L], "()` would reorder new rows, so predictions would not match them. ",
        "Give it `skip = TRUE`, or order the data first."
      )
    }
  }
  attr(recipe, "leakguard_packages") <- on_failure(generics::required_pkgs(recipe))
  recipe$term_info <- recipe$var_info
  recipe[c("tr_info", "orig_lvls", "last_term_info", "fit_times")] <- NULL
  recipe[c("template", "ptype", "levels")] <- list(NULL)
  recipe$retained <- NA
  recipe
}

reordering_steps <- c("step_arrange", "step_sample", "step_slice")

# What each step learns. Some others, such as `step_cut()`, write it over their arguments, and
# `prep(fresh = TRUE)` then takes it as given.
learned_fields <- list(
  step_center = "means", step_scale = "sds", step_normalize = c("means", "sds"),
  step_range = "ranges", step_BoxCox = "lambdas", step_YeoJohnson = "lambdas",
  step_impute_mean = "means", step_impute_median = "medians",
  step_impute_mode = c("modes", "ptype"), step_impute_knn = c("ref_data", "columns"),
  step_dummy = "levels", step_other = "objects", step_novel = "objects", step_unknown = "objects",
  step_zv = "removals", step_nzv = "removals", step_corr = "removals", step_lincomb = "removals",
  step_rm = "removals", step_pca = c("res", "columns"), step_ns = "objects", step_bs = "objects",
  step_poly = "objects", step_log = "columns", step_sqrt = "columns", step_date = "columns",
  step_indicate_na = "columns", step_naomit = "columns", step_mutate = character(),
  step_filter = character()
)

untrained_step <- function(step) {
  if (!isTRUE(step$trained)) {
    return(step)
  }
  learned <- learned_fields[[class(step)[1L]]]
  if (is.null(learned)) {
    bad_input(
      "The recipe has been prepped, and `", class(step)[1L], "()` could carry what it learned ",
      "into every fold. Give the recipe as it was before `prep()`."
    )
  }
  step[learned] <- list(NULL)
  step$trained <- FALSE
  step
}

# Selectors go by the types of the template, so those are taken from the training rows.
recipe_for <- function(recipe, data) {
  for (package in union("recipes", attr(recipe, "leakguard_packages"))) {
    need_package(package, "for this recipe")
  }
  blank <- recipes::recipe(take_columns(data, unique(recipe$var_info$variable), integer()))
  types <- blank$var_info$type[match(recipe$var_info$variable, blank$var_info$variable)]
  recipe$var_info$type <- types
  recipe$term_info <- recipe$var_info
  recipe[c("template", "ptype")] <- list(blank$template, blank$ptype)
  recipe
}

with_role <- function(recipe, role) recipe$var_info$variable[recipe$var_info$role %in% role]

# The names and strings in the code of a recipe's steps.
mentioned_names <- function(x) {
  if (rlang::is_quosure(x)) {
    mentioned_names(rlang::quo_get_expr(x))
  } else if (is.list(x) || is.call(x)) {
    unlist(lapply(as.list(unclass(x)), mentioned_names), use.names = FALSE)
  } else if (is.symbol(x) || is.character(x)) {
    as.character(x)
  }
}

recipe_without <- function(recipe, columns) {
  if (length(columns) == 0L) {
    return(recipe)
  }
  recipe$var_info <- recipe$var_info[!recipe$var_info$variable %in% columns, ]
  steps <- list()
  for (step in recipe$steps) {
    if (inherits(step, c("step_mutate", "step_filter", "step_rename"))) {
      is_kept <- rep(TRUE, length(step$inputs))
      for (at in seq_along(is_kept)) {
        is_kept[at] <- !any(mentioned_names(step$inputs[[at]]) %in% columns)
        made <- setdiff(rlang::names2(step$inputs)[at], c("", recipe$var_info$variable))
        if (!is_kept[at]) columns <- c(columns, made)
      }
      step$inputs <- step$inputs[is_kept]
    } else if (inherits(step, "step_interact")) {
      step <- interactions_without(step, columns)
    } else if (is.list(step[["terms"]])) {
      step$terms <- rlang::as_quosures(lapply(step$terms, lenient))
    }
    steps <- c(steps, if (!is.null(step)) list(step))
  }
  recipe["steps"] <- list(if (length(steps)) steps)
  recipe
}

interactions_without <- function(step, columns) {
  written <- if (is.list(step$terms)) rlang::eval_tidy(step$terms[[1L]]) else step$terms
  formula <- formula_without(written, columns)
  step$terms <- if (is.list(step$terms)) rlang::quos(!!formula) else formula
  if (!identical(rlang::f_rhs(formula), 1)) step
}

# A selection that passes over absent columns, such as those made from one that was taken out.
lenient <- function(code) {
  if (rlang::is_quosure(code)) {
    home <- rlang::quo_get_env(code)
    # A constant is quoted without an environment.
    if (identical(home, emptyenv())) home <- baseenv()
    rlang::new_quosure(lenient(rlang::quo_get_expr(code)), home)
  } else if (is.symbol(code) || is.character(code)) {
    rlang::expr(tidyselect::any_of(!!as.character(code)))
  } else if (rlang::is_call(code, "all_of")) {
    rlang::expr(tidyselect::any_of(!!code[[2L]]))
  } else if (rlang::is_call(code, c("c", "-", "!", "&", "|", "("))) {
    as.call(c(code[[1L]], lapply(as.list(code)[-1L], lenient)))
  } else {
    code
  }
}

# Without the terms that read any of `columns`. `dot` names the columns that `.` stands for.
formula_without <- function(formula, columns, dot = NULL) {
  if (!any(all.vars(formula) %in% columns)) {
    return(formula)
  }
  kept <- Filter(function(term) !any(all.vars(term) %in% columns), formula_terms(formula, dot))
  sum <- Reduce(function(left, right) call("+", left, right), kept)
  rlang::new_formula(rlang::f_lhs(formula), sum %||% 1, environment(formula))
}

# What the right-hand side adds up: its terms, its offsets, and a 0 for no intercept.
formula_terms <- function(formula, dot) {
  names <- setdiff(c(dot, all.vars(formula)), ".")
  data <- if (!is.null(dot)) new_table(!!!rlang::rep_named(names, list(0)))
  terms <- stats::terms(formula, data = data, allowDotAsName = is.null(dot))
  offsets <- as.list(attr(terms, "variables"))[attr(terms, "offset") + 1L]
  c(lapply(attr(terms, "term.labels"), str2lang), offsets, if (attr(terms, "intercept") == 0L) 0)
}
