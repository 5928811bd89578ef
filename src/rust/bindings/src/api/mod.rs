//! One file of entry points per topic. Each takes its control list first and goes through `guard`.

mod audit;
mod columns;
mod contributions;
mod diagnose;
mod drift;
mod encode;
mod files;
mod guided;
mod history;
mod limits;
mod linear;
mod probe;
mod read;
mod resample;
mod seal;
mod splits;
mod steps;
mod structure;
mod tolerance;

use extendr_api::prelude::*;

extendr_module! {
    mod leakguard;
    use audit;
    use columns;
    use contributions;
    use guided;
    use diagnose;
    use drift;
    use encode;
    use files;
    use history;
    use limits;
    use linear;
    use probe;
    use read;
    use seal;
    use splits;
    use steps;
    use structure;
    use tolerance;
    use resample;
}
