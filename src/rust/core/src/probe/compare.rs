//! Whether two outputs of the user's function differ by more than rounding or chance.

/// Rounding error, as shares of a column's mean absolute deviation and of a value.
const SPREAD_TOLERANCE: f64 = 1e-9;
const VALUE_TOLERANCE: f64 = 1e-13;
/// The sign test asks for this many agreeing seeds, which chance gives once in 65,536 times.
const AGREEING_SEEDS: f64 = 16.0;
/// A test that is still open after this many has found nothing.
pub const MOST_SEEDS: u32 = 60;
/// The seeds that a shift counts for if it comes back exactly.
const EXACT_REPEAT: f64 = 4.0;
const REPEAT_TOLERANCE: f64 = 1.5e-8;
/// Whether a row trains can repeat exactly by luck, so over orders of the rows the test is longer.
const REORDERED_SEEDS: f64 = 64.0;

/// `to - from`, for rows of `column`. Always finite: turning missing or infinite is a shift of one.
pub fn shifts(from: &[f64], to: &[f64], column: &[f64]) -> Vec<f64> {
    let finite = || column.iter().filter(|value| value.is_finite());
    let count = finite().count().max(1) as f64;
    let mean = finite().sum::<f64>() / count;
    let spread = finite().map(|value| (value - mean).abs()).sum::<f64>() / count;
    let shift = |(&from, &to): (&f64, &f64)| match to - from {
        shift if shift.is_nan() => f64::from(i8::from(to.is_nan()) - i8::from(from.is_nan())),
        shift if shift.is_infinite() => shift.signum(),
        shift if shift.abs() <= SPREAD_TOLERANCE * spread + VALUE_TOLERANCE * from.abs() => 0.0,
        shift => shift,
    };
    from.iter().zip(to).map(shift).collect()
}

/// One seed of a sequential sign test, which ends at a total of one or at a contradiction. A shift
/// that only reassigns random numbers is as likely to point either way under another seed.
pub fn sign_evidence(first: &[f64], again: &[f64], is_reordered: bool) -> f64 {
    let needed = if is_reordered { REORDERED_SEEDS } else { AGREEING_SEEDS };
    let moved = first.iter().zip(again).filter(|(first, _)| **first != 0.0);
    let agreement: f64 = moved.map(|(first, again)| first.signum() * again).sum();
    let distance: f64 = first.iter().zip(again).map(|(first, again)| (first - again).abs()).sum();
    let size: f64 = first.iter().map(|shift| shift.abs()).sum();
    match agreement {
        ..0.0 => f64::NEG_INFINITY,
        0.0 => 0.0,
        _ if distance <= REPEAT_TOLERANCE * size => EXACT_REPEAT / needed,
        _ => 1.0 / needed,
    }
}
