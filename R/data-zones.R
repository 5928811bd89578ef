# Time zones as tables for the core, so that a stored model reads the same clock on any computer.

week_seconds <- seconds_per[["weeks"]]
known_zones <- new.env(parent = emptyenv())

# For each date-time among `schema`, its position from zero and its zone's table.
schema_zones <- function(schema) {
  zoned <- which(vapply(schema, function(column) !is.null(column$zone), NA, USE.NAMES = FALSE))
  lapply(zoned, function(at) list(at - 1L, zone_table(schema[[at]]$zone)))
}

# From 1950 to 2080.
zone_table <- function(zone) {
  key <- paste("zone", zone, if (!nzchar(zone)) Sys.getenv("TZ"))
  known_zones[[key]] <- known_zones[[key]] %||% clock_changes(zone, seq(-20 * 52, 110 * 52))
  known_zones[[key]]
}

# Within a week of each of the `times`, which is more than months differ by. `NULL` without a zone.
zone_around <- function(times, zone) {
  if (!is.null(zone)) {
    clock_changes(zone, sort(unique(c(outer(unique(times %/% week_seconds), -2:2, `+`)))))
  }
}

# The `changes` of the clock between `weeks`, found by bisection, and the `offsets` around them.
clock_changes <- function(zone, weeks) {
  offset <- function(seconds) {
    local <- as.POSIXlt(.POSIXct(seconds, zone))
    clock <- 3600 * local$hour + 60 * local$min + local$sec
    day_seconds * as.double(as.Date(local)) + clock - seconds
  }
  weeks <- week_seconds * weeks[!is.na(offset(week_seconds * weeks))]
  offsets <- offset(weeks)
  changed <- which(diff(offsets) != 0)
  after <- weeks[changed + 1L]
  before <- after - week_seconds
  for (halving in seq_len(ceiling(log2(week_seconds)))) {
    middle <- floor((before + after) / 2)
    is_before <- offset(middle) == offsets[changed]
    before[is_before] <- middle[is_before]
    after[!is_before] <- middle[!is_before]
  }
  list(changes = after, offsets = offsets[c(1L, changed + 1L)])
}
