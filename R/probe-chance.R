# Tells the shifts that a change of the data causes from those that it only draws by chance.

# A change of the data can also change which random number goes to which row, so the shifts of a
# random function must pass a sign test over further seeds.
repeatable <- function(probe, trial, run, shifts) {
  evidence <- sign_test(probe, trial, shifts, function(replicate) {
    before <- base_output(probe, trial$data, replicate)
    list(before, try_output(probe, run$data, replicate, run$tables))
  })
  names(evidence)[evidence >= 1]
}

# A function that stratifies a split of its own draws another when a target changes. Its seed may be
# fixed, so the sign test reorders the rows instead: a leak points the same way in any order.
redrawn <- function(probe, trial, run, shifts) {
  if (!probe$may_split || !identical(trial$columns, probe$target)) {
    return(NULL)
  }
  rerun <- function(replicate) {
    rows <- sample.int(nrow(run$data))
    before <- reordered_output(probe, probe$data[[trial$data]], rows, replicate)
    list(before, reordered_output(probe, run$data, rows, replicate, run$tables))
  }
  probe$order_bound <- probe$order_bound %||% {
    given <- probe$data$given
    other <- reordered_output(probe, given, sample.int(nrow(given)), 2L)
    moved <- if (length(other)) output_shifts(base_output(probe, "given", 1L), other, TRUE)
    as.character(names(moved))
  }
  evidence <- sign_test(probe, trial, shifts[names(shifts) %in% probe$order_bound], rerun, TRUE)
  contradicted <- names(evidence)[evidence < 0]
  probe$redrawn <- union(probe$redrawn, contradicted)
  contradicted
}

reordered_output <- function(probe, data, rows, ...) {
  lapply(try_output(probe, take_rows(data, rows), ...), `[`, order(rows))
}

# The evidence for each column, until it is 1 or below 0. `rerun` gives a replicate's outputs
# before and after the change.
sign_test <- function(probe, trial, shifts, rerun, is_reordered = FALSE) {
  evidence <- vapply(shifts, function(shift) 0, 0)
  for (replicate in seq_along(probe$seeds)[-1L]) {
    open <- names(evidence)[evidence >= 0 & evidence < 1]
    if (length(open) == 0L) break
    outputs <- rerun(replicate)
    if (any(lengths(outputs) == 0L)) next
    again <- output_shifts(outputs[[1L]], outputs[[2L]], trial$watched, open)
    for (name in names(again)) {
      more <- core(rs_sign_evidence, shifts[[name]], again[[name]], is_reordered)
      evidence[name] <- evidence[name] + more
    }
  }
  evidence
}
