# The thresholds of the rules about the split, the target and the data.
table_thresholds <- function() list()
