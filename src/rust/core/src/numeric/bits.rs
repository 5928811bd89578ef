//! Numbers as integers, to sort, compare and hash them by. Stored hashes depend on these.

/// Sorts as the number does, with both zeros equal.
#[inline]
pub fn sort_key(value: f64) -> i64 {
    flip_negative((value + 0.0).to_bits() as i64)
}

pub fn from_sort_key(key: i64) -> f64 {
    f64::from_bits(flip_negative(key) as u64)
}

#[inline]
fn flip_negative(bits: i64) -> i64 {
    bits ^ ((bits >> 63) & i64::MAX)
}

/// Equal for equal numbers: both zeros are one value, and so are all missing values.
#[inline]
pub fn exact_key(value: f64) -> u64 {
    if value.is_nan() { u64::MAX } else { (value + 0.0).to_bits() }
}

/// Folds the two halves of a product with an odd constant.
#[inline]
pub fn mix(bits: u64) -> u64 {
    let product = u128::from(bits) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}
