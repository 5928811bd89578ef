//! Rules that find leakage and other faults in a table.
