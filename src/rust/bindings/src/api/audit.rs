//! The audits of a table, a split and a script, and the meaning of availability statuses.

use leakguard_core::audit::{Availability, Goal, Input, Ruleset, THRESHOLDS, audit, table};
use leakguard_core::{Result, code};

use crate::entry::{Argument, UncheckedFrame, optional, part};
use crate::from_r::from_r;
use crate::guard::Call;
use crate::raw::{View, field, items};
use crate::to_r::to_r;
use crate::value::list;

/// From R's `audit_input()`.
fn read_input<'a>(call: &Call, prepared: View<'a>) -> Result<Input<'a>> {
    let UncheckedFrame(predictors) = part(prepared, "predictors")?;
    let rows = |name| optional(prepared, name).map(|it| it.map(|UncheckedFrame(rows)| rows));
    let others = items(field(prepared, "others"));
    Ok(Input {
        predictors: call.compute(|_| predictors.checked())?,
        target: part(prepared, "target")?,
        group: optional(prepared, "group")?,
        time: optional(prepared, "time")?,
        delay: optional(prepared, "delay")?,
        // A column that no model will see need not be readable.
        others: others.filter_map(|other| Argument::read(other).ok()).collect(),
        row_order_meaningful: part(prepared, "row_order_meaningful")?,
        seasonal_period: part(prepared, "seasonal_period")?,
        goal: part(prepared, "goal")?,
        availability: part(prepared, "availability")?,
        new_data: rows("new_data")?,
        unlabelled: rows("unlabelled")?,
    })
}

borrowed_arguments! {
    table::Boundary<'a> => |it| Ok(table::Boundary {
        n_train: part(it, "n_train")?,
        namesakes: part(it, "namesakes")?,
        crossed: optional(it, "crossed")?,
        declared: part(it, "declared")?,
    }),
    Ruleset => |flat| Ok(Ruleset { policy: from_r(flat)?, thresholds: from_r(flat)? }),
}

entry_points!(
    mod audit;

    fn rs_audit(call: &Call, input: View, ruleset: Ruleset) {
        let input = read_input(call, input)?;
        call.run(|context| audit(&input, &ruleset, context))
    }

    fn rs_audit_split(call: &Call, input: View, boundary: table::Boundary, ruleset: Ruleset) {
        let input = read_input(call, input)?;
        call.run(|context| table::audit_split(&input, boundary, &ruleset, context))
    }

    fn rs_audit_code(call: &Call, files: Vec<code::File>) {
        call.run(|context| code::audit(&files, context))
    }

    fn rs_thresholds(_: &Call) {
        to_r(&THRESHOLDS)
    }

    fn rs_availability(_: &Call, status: Availability, goal: Goal) {
        Ok(list!(label = to_r(&status.label())?, severity = to_r(&status.severity(goal))?))
    }
);
