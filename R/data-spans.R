# Lengths of time (`gap`, `window`, `lags`), and their arithmetic on the time column's calendar.
#
# A span is a number in the units of `read_times()`. Where its length varies, as that of a month or
# of a local day does, the number is the average and the attribute `calendar` holds the parts.

day_seconds <- seconds_per[["days"]]
month_days <- 365.25 / 12

# Each unit as months, calendar days and elapsed seconds.
span_units <- list(
  year = c(12, 0, 0), quarter = c(3, 0, 0), month = c(1, 0, 0), week = c(0, 7, 0),
  day = c(0, 1, 0), hour = c(0, 0, 3600), minute = c(0, 0, 60), min = c(0, 0, 60),
  second = c(0, 0, 1), sec = c(0, 0, 1), millisecond = c(0, 0, 1e-3)
)

time_unit <- function(data, time) {
  x <- plain_vector(.subset2(data, time), time)
  if (inherits(x, "Date")) "days" else if (inherits(x, c("POSIXct", "difftime"))) "seconds"
}

# `NULL` unless the column holds date-times.
time_zone <- function(data, time) {
  x <- plain_vector(.subset2(data, time), time)
  if (inherits(x, "POSIXct")) c(attr(x, "tzone"), "")[1L]
}

# A list with the months, days and seconds of each duration in `x`, named in words; or `NULL`.
duration_parts <- function(x) {
  if (has_class(x, "Period")) {
    slot <- function(name) attr(x, name, exact = TRUE)
    seconds <- 3600 * slot("hour") + 60 * slot("minute") + stored_values(x)
    parts <- Map(c, 12 * slot("year") + slot("month"), slot("day"), seconds)
  } else if (has_class(x, "Duration")) {
    # It does not record its unit, and whole days are nearly always meant as days.
    in_days <- function(seconds) {
      if (isTRUE(seconds %% day_seconds == 0)) c(0, seconds / day_seconds, 0) else c(0, 0, seconds)
    }
    parts <- lapply(stored_values(x), in_days)
  } else if (has_class(x, "difftime")) {
    parts <- counted_units(stored_values(x), attr(x, "units"))
    return(stats::setNames(parts, paste(stored_values(x), attr(x, "units"), recycle0 = TRUE)))
  } else if (has_class(x, "clock_duration")) {
    need_package("clock", "to read its durations")
    parts <- counted_units(as.double(x), clock::duration_precision(x))
  } else if (has_class(x, c("ITime", "nanoduration"))) {
    parts <- counted_units(stored_values(plain_vector(x, "")), "secs")
  } else if (is.character(x) && all(grepl("^[0-9]*\\.?[0-9]+ *[a-z]+$", x))) {
    parts <- counted_units(as.double(sub(" *[a-z]+$", "", x)), sub("^[0-9. ]+", "", x))
  } else {
    return(NULL)
  }
  stats::setNames(parts, vapply(parts, parts_in_words, ""))
}

counted_units <- function(counts, units) {
  units <- span_units[sub("s$", "", units)]
  if (length(counts) && all(lengths(units) > 0L)) Map(`*`, counts, units) else list()
}

parts_in_words <- function(parts) {
  words <- paste0(
    trimws(formatC(parts, format = "fg", digits = 15L)), c(" month", " day", " second"),
    ifelse(parts == 1, "", "s")
  )
  paste(words[parts != 0], collapse = " ")
}

# One span. A bare number is in the column's own units.
check_span <- function(x, data, time, arg = deparse1(substitute(x))) {
  if (is.object(x) || is.character(x)) {
    spans <- check_durations(x, data, time, arg)
    if (length(spans) > 1L) bad_argument(arg, "one length of time", x)
    return(spans[[1L]])
  }
  span <- check_number(x, arg, min = 0)
  if (is.null(time) && span > 0) bad_input("`", arg, "` needs `time_index_variable`.")
  column <- if (!is.null(time)) .subset2(data, time)
  if (inherits(column, "difftime")) span <- as.double(.difftime(span, units(column)), "secs")
  span
}

# A list of spans, named in words.
check_durations <- function(x, data, time, arg) {
  parts <- duration_parts(x)
  valid <- function(each) all(is.finite(each) & each >= 0) && each[1L] %% 1 == 0
  if (length(parts) == 0L || !all(vapply(parts, valid, NA))) {
    bad_argument(arg, "a number or a length of time from 0, such as \"3 days\"", x)
  }
  if (is.null(time)) {
    if (any(unlist(parts) > 0)) bad_input("`", arg, "` needs `time_index_variable`.")
    return(list(0))
  }
  unit <- time_unit(data, time)
  zone <- time_zone(data, time)
  has_months <- any(vapply(parts, `[`, 0, 1L) > 0)
  if (is.null(unit) || (has_months && unit == "seconds" && is.null(zone))) {
    bad_input("`", arg, "` is a duration, but ", quoted(time), " has no dates. Give a number.")
  }
  lapply(parts, function(each) {
    seconds <- sum(each * c(month_days * day_seconds, day_seconds, 1))
    varies <- each[1L] > 0 || (each[2L] >= 1 && !is.null(zone) && !zone %in% c("UTC", "GMT"))
    structure(seconds / if (unit == "days") day_seconds else 1, calendar = if (varies) each)
  })
}

span_in_words <- function(span, unit) {
  parts <- attr(span, "calendar")
  if (is.null(parts)) trimws(paste(format(span, big.mark = ","), unit)) else parts_in_words(parts)
}

# The core's `Span` for going back by each of `...` in turn. If its length varies, it lists the
# distinct `times` and where each leads.
core_span <- function(data, time, ...) {
  spans <- list(...)
  span <- list(length = sum(unlist(spans)))
  if (any(lengths(lapply(spans, attr, "calendar")) > 0L)) {
    span$times <- sort(unique(read_times(data, time)))
    zone <- time_zone(data, time)
    span$earlier <- Reduce(function(at, by) time_before(at, by, zone), spans, span$times)
  }
  span
}

# A split needs a later time never to lead to an earlier one, as it can around a repeated hour or a
# short month.
split_span <- function(data, time, ...) {
  span <- core_span(data, time, ...)
  if (!is.null(span$times)) span$earlier <- rev(cummin(rev(span$earlier)))
  span
}

time_before <- function(times, span, zone) {
  parts <- attr(span, "calendar")
  if (is.null(parts)) {
    return(times - span)
  }
  core(rs_times_before, times, parts, zone_around(c(times, times - span), zone))
}

# The number of each row's period.
period_numbers <- function(data, time, period) {
  times <- read_times(data, time)
  if (!is.character(period)) {
    length <- check_positive(check_span(check_number(period), data, time, "period"), "period")
    return(core(rs_period_numbers, times, list(length = length), NULL))
  }
  check_choice(period, c("year", "quarter", "month", "week", "day"))
  zone <- time_zone(data, time)
  if (is.null(zone) && !identical(time_unit(data, time), "days")) {
    bad_input("`period` is a ", period, ", but ", quoted(time), " has no dates. Give a number.")
  }
  core(rs_period_numbers, times, period, zone_around(times, zone))
}
