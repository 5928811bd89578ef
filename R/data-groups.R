# Reads the columns of `group_variable`. Each combination of their values is one group.

# The group column with its identity intact: an integer64 id must not pass through a double.
group_vector <- function(data, name, role = "group") {
  x <- .subset2(data, name)
  if (!inherits(x, "integer64") && (is.object(x) || is.array(x))) x <- plain_vector(x, name)
  if (!typeof(x) %in% c("logical", "integer", "double", "character")) unreadable_column(x, name)
  codes <- if (inherits(x, "integer64")) core(rs_intern, x)$codes else x
  if (is.factor(x) && anyNA(levels(x))) codes <- levels(x)[x]
  if (anyNA(unclass(codes))) refuse_rows(name, role, "missing", is.na(codes))
  x
}

# One code per group, from one. Labels that differ only in case, spacing or accents are one group,
# unless `exact`: joining two by mistake costs a split little, and dividing one leaks.
read_groups <- function(data, names, notify = FALSE, exact = FALSE) {
  Reduce(cross_codes, lapply(names, group_codes, data = data, notify = notify, exact = exact))
}

cross_codes <- function(first, second) core(rs_intern, (first - 1) * max(0L, second) + second)$codes

group_codes <- function(data, name, notify, exact) {
  x <- group_vector(data, name)
  interned <- core(rs_intern, x)
  if (!is.character(x) && !is.factor(x)) {
    return(interned$codes)
  }
  labels <- utf8_labels(x[interned$first], name)
  first <- if (exact) match(labels, labels) else first_look_alikes(labels)
  if (!is.unsorted(first, strictly = TRUE)) {
    return(interned$codes)
  }
  if (notify) note_look_alikes(labels, first, name)
  match(first, unique(first))[interned$codes]
}

note_look_alikes <- function(labels, first, name) {
  involved <- first %in% first[labels != labels[first]]
  sets <- unname(lapply(split(labels[involved], first[involved]), unique))
  if (length(sets) == 0L) {
    return(invisible())
  }
  shown <- vapply(utils::head(sets, 3L), function(set) listed(encodeString(set, quote = "\"")), "")
  raise_message(
    "look_alike_groups",
    "Some labels of ", quoted(name), " look alike, and are treated as one group: ",
    paste(shown, collapse = "; "),
    if (length(sets) > 3L) paste0("; and ", counted(length(sets) - 3L, "more set")),
    ". If they are different groups, give them codes that differ by more than case or spacing.",
    facts = list(columns = name, labels = sets)
  )
}

# The groups as one vector whose values mean the same in any table.
group_key <- function(data, names) {
  if (length(names) == 1L) {
    return(.subset2(data, names))
  }
  parts <- lapply(names, function(name) key_text(.subset2(data, name), name))
  key <- do.call(paste, c(parts, sep = " / "))
  replace(key, Reduce(`|`, lapply(parts, is.na)), NA)
}

# The separator is escaped, so that two combinations cannot share a key.
key_text <- function(x, name) {
  column <- read_column(exact_labels(x), name, sorted = FALSE)
  values <- as.vector(unclass(column$values))
  if (!is.null(column$labels)) {
    return(gsub("([/\\\\])", "\\\\\\1", column$labels)[values])
  }
  distinct <- unique(values[!is.na(values)])
  sprintf("%.17g", distinct + 0)[match(values, distinct)]
}

group_name <- function(names) paste(names, collapse = " / ")
