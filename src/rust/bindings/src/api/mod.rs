//! One file of entry points per topic. Each takes its control list first and goes through `guard`.

mod columns;

use extendr_api::prelude::*;

extendr_module! {
    mod api;
    use columns;
}
