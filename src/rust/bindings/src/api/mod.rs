//! One file of entry points per topic. Each takes its control list first and goes through `guard`.

mod audit;
mod columns;
mod diagnose;
mod encode;
mod files;
mod history;
mod seal;
mod splits;
mod structure;

use extendr_api::prelude::*;

extendr_module! {
    mod api;
    use audit;
    use columns;
    use history;
    use splits;
    use structure;
    use encode;
    use files;
    use study;
    use linear;
    use diagnose;
    use seal;
}
