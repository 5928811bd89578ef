# What text means under each convention for numbers and for dates: a list of numeric vectors, named
# by convention, with NA where the text does not fit it.

fits_any <- function(spellings) Reduce(`|`, lapply(spellings, Negate(is.na)))

# The numbers that a workbook `stored` hold under either decimal mark.
number_spellings <- function(text, stored = NULL) {
  is_typed <- is.na(stored %||% rep(NA, length(text)))
  bare <- text[is_typed]
  scale <- rep(1, length(bare))
  dressed <- grepl("[^-0-9.,]|-$", bare, perl = TRUE)
  if (any(dressed)) {
    scale[endsWith(bare, "%")] <- 100
    bare[dressed] <- bare_numbers(bare[dressed])
  }
  lapply(c("." = ".", "," = ","), function(decimal) {
    replace(stored %||% numeric(length(text)), is_typed, parse_numbers(bare, decimal) / scale)
  })
}

currency_pattern <- "\\h?(\\p{Sc}|\\b(EUR|USD|GBP|CHF)\\b)\\h?"

# Without currency and percent signs, and with the minus in front.
bare_numbers <- function(text) {
  text <- gsub("[\u2212\u2013]", "-", text, perl = TRUE)
  text <- sub(paste0(currency_pattern, "|\\h?%$|^'"), "", text, perl = TRUE)
  text <- sub("^\\(([^-]+)\\)$|^([^-]+)-$", "-\\1\\2", text, perl = TRUE)
  gsub("[\\h\u2019]", "'", text, perl = TRUE)
}

# Thousands marks must stand where they belong: in threes, or in India's twos and a three.
parse_numbers <- function(text, decimal) {
  mark <- paste0("['", setdiff(c(".", ","), decimal), "]")
  whole <- sprintf("\\d+|[1-9]\\d{0,2}(%1$s\\d{3})+|[1-9]\\d?(,\\d\\d)+,\\d{3}", mark)
  pattern <- sprintf("^[-+]?((%1$s)([%2$s]\\d*)?|[%2$s]\\d+)([eE][-+]?\\d+)?$", whole, decimal)
  fits <- grepl(pattern, text, perl = TRUE)
  digits <- gsub(mark, "", text[fits], perl = TRUE)
  if (decimal == ",") digits <- sub(",", ".", digits, fixed = TRUE)
  numbers <- replace(rep(NA_real_, length(text)), fits, suppressWarnings(as.double(digits)))
  infinite <- text %in% c("Inf", "-Inf", "inf", "-inf")
  replace(numbers, infinite, as.double(text[infinite]))
}

month_languages <- c("en", "de", "fr", "es", "it", "nl", "pt")

clock_pattern <- "(?i)(?:T|,? +(?:at )?)(\\d{1,2}:\\d\\d.*)$"

# Seconds since 1970. The attribute `short_years` says whether a year has two digits.
date_spellings <- function(text) {
  distinct <- unique(text)
  days <- sub(clock_pattern, "", distinct, perl = TRUE)
  clock <- parse_clock(sub(paste0("^.*?", clock_pattern), "\\1", distinct, perl = TRUE))
  clock[days == distinct] <- 0
  spelt <- unique(days)
  parts <- numbered_dates(spelt)
  parse <- function(format, rows = TRUE) {
    dates <- suppressWarnings(readr::parse_date(replace(parts, !rows, NA), format))
    as.double(dates) * 86400
  }
  is_short <- grepl("^\\d\\d? \\d\\d? \\d\\d$", parts)
  either <- function(long, short) ifelse(is_short, parse(short, is_short), parse(long, !is_short))
  orders <- list(
    dmy = either("%d %m %Y", "%d %m %y"), mdy = either("%m %d %Y", "%m %d %y"),
    ymd = parse("%y %m %d", is_short)
  )
  # These leave no doubt: the year comes first in full, or the month is named.
  is_named <- grepl("\\p{L}", spelt, perl = TRUE)
  certain <- ifelse(is_named, orders$dmy, NA)
  certain[is.na(certain)] <- parse("%Y %m %d", grepl("^\\d{4} ", parts))[is.na(certain)]
  at <- match(days, spelt)
  spellings <- lapply(orders, function(seconds) {
    (ifelse(is.na(certain) & !is_named, seconds, certain)[at] + clock)[match(text, distinct)]
  })
  structure(spellings, short_years = any(is_short))
}

spreadsheet_epoch <- as.POSIXct("1899-12-30", tz = "UTC")

# In a column known to hold dates, 20240305 is one, and so is a spreadsheet's count of days.
numbers_as_dates <- function(text) {
  counts <- grepl("^\\d{5}([.,]\\d+)?$", text, perl = TRUE)
  seconds <- round(as.double(chartr(",", ".", text[counts])) * 86400)
  text[counts] <- format(spreadsheet_epoch + seconds, "%Y-%m-%d %H:%M:%S")
  sub("^(\\d{4})(\\d\\d)(\\d\\d)$", "\\1-\\2-\\3", text, perl = TRUE)
}

# "3 1 2024" for 3.1.2024, for 3rd January 2024 and for Wed, Jan 3, 2024. NA if it is no date.
numbered_dates <- function(text) {
  parts <- rep(NA_character_, length(text))
  in_digits <- grepl("^\\d{1,4}([-/]|\\. ?)\\d\\d?\\1\\d{1,4}\\.?$", text, perl = TRUE)
  parts[in_digits] <- trimws(gsub("\\D+", " ", text[in_digits]))
  text <- sub("^(\\d\\d)/(\\d{4})$", "\\2-\\1", text, perl = TRUE)
  months <- grepl("^(19|20)\\d\\d-\\d\\d$", text)
  # 2010-11 may as well be a season, which runs into the next year.
  is_season <- (as.integer(substr(text[months], 3L, 4L)) + 1L) %% 100L ==
    as.integer(substr(text[months], 6L, 7L))
  if (!all(is_season)) parts[months] <- paste(sub("-", " ", text[months]), "1")
  named <- which(nchar(text) <= 40L & grepl("\\p{L}{3}.*\\d\\d", text, perl = TRUE))
  if (length(named)) parts[named] <- named_dates(tolower(text[named]))
  parts
}

named_dates <- function(text) {
  calendars <- lapply(month_languages, readr::date_names_lang)
  words <- function(fields) {
    sub(".", "", tolower(unlist(lapply(calendars, `[`, fields), use.names = FALSE)), fixed = TRUE)
  }
  months <- words(c("mon", "mon_ab"))
  numbers <- c(rep_len(1:12, length(months)), 3L, 3L, 9L)
  months <- c(months, "mrz", "m\u00e4r", "sept")
  text <- gsub("(?<=\\d)(st|nd|rd|th|er)\\b|\\b(of|de)\\b", " ", text, perl = TRUE)
  text <- trimws(gsub("[-/.,\\h]+|(?<=\\d)(?=\\p{L})|(?<=\\p{L})(?=\\d)", " ", text, perl = TRUE))
  weekday <- paste0("^(", paste(words(c("day", "day_ab")), collapse = "|"), ") (?=\\S+ \\S+ \\S+$)")
  text <- sub(weekday, "", text, perl = TRUE)
  text <- sub("^(\\p{L}+) (\\d\\d?) (\\d+)$", "\\2 \\1 \\3", text, perl = TRUE)
  text <- sub("^(\\d{4}) (\\p{L}+) (\\d\\d?)$", "\\3 \\2 \\1", text, perl = TRUE)
  text <- sub("^(\\p{L}+ \\d{4})$", "1 \\1", text, perl = TRUE)
  month <- numbers[match(sub("^\\d+ (\\p{L}+) \\d+$", "\\1", text, perl = TRUE), months)]
  is_date <- !is.na(month) & grepl("^\\d", text)
  ifelse(is_date, paste(sub(" .*", "", text), month, sub(".* ", "", text)), NA)
}

# Seconds from midnight in UTC.
parse_clock <- function(text) {
  text <- sub(" ?(Z|UTC|GMT|UHR)$", "", toupper(gsub("\\h", " ", text, perl = TRUE)))
  text <- sub("(\\d) ?([AP])\\.?M\\.?$", "\\1 \\2M", sub("(:\\d\\d),(\\d+)", "\\1.\\2", text))
  text <- sub(" ([-+]\\d\\d)", "\\1", text)
  seconds <- rep(NA_real_, length(text))
  for (format in c("%H:%M:%OS", "%H:%M", "%I:%M:%OS %p", "%I:%M %p", "%H:%M:%OS%z", "%H:%M%z")) {
    open <- is.na(seconds) & grepl("^\\d\\d?:", text)
    if (!any(open)) break
    times <- paste("1970-01-01", text[open])
    seconds[open] <- suppressWarnings(readr::parse_datetime(times, paste("%Y-%m-%d", format)))
  }
  seconds
}

logical_words <- list(
  true = c("true", "wahr", "vrai", "verdadero", "vero", "waar"),
  false = c("false", "falsch", "faux", "falso", "onwaar")
)

logical_spellings <- function(text, declared = FALSE) {
  text <- tolower(text)
  is_true <- text %in% c(logical_words$true, if (declared) c("t", "yes", "y", "1"))
  is_false <- text %in% c(logical_words$false, if (declared) c("f", "no", "n", "0"))
  list(ifelse(is_true | is_false, is_true, NA))
}
