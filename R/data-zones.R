# Time zones as tables for the core, so that a stored model reads the same clock on any computer.

known_zones <- new.env(parent = emptyenv())

# For each date-time among `schema`, its position from zero and its zone's table.
schema_zones <- function(schema) {
  zoned <- which(vapply(schema, function(column) !is.null(column$zone), NA, USE.NAMES = FALSE))
  lapply(zoned, function(at) list(at - 1L, zone_table(schema[[at]]$zone)))
}

zone_table <- function(zone) {
  key <- paste("zone", zone, if (!nzchar(zone)) Sys.getenv("TZ"))
  known_zones[[key]] <- known_zones[[key]] %||% clock_changes(zone)
  known_zones[[key]]
}

# The `changes` of the clock from 1950 to 2080, found by bisection, and the `offsets` around them.
clock_changes <- function(zone) {
  offset <- function(seconds) {
    local <- as.POSIXlt(.POSIXct(seconds, zone))
    clock <- 3600 * local$hour + 60 * local$min + local$sec
    day_seconds * as.double(as.Date(local)) + clock - seconds
  }
  weeks <- 7 * day_seconds * seq(-20 * 52, 110 * 52)
  offsets <- offset(weeks)
  changed <- which(diff(offsets) != 0)
  before <- weeks[changed]
  after <- weeks[changed + 1L]
  while (any(after - before > 1)) {
    middle <- floor((before + after) / 2)
    is_before <- offset(middle) == offsets[changed]
    before[is_before] <- middle[is_before]
    after[!is_before] <- middle[!is_before]
  }
  list(changes = after, offsets = offsets[c(1L, changed + 1L)])
}
