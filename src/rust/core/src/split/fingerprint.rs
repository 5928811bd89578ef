//! A digest of what a column says, whatever its storage, level order or encoding.

use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use crate::data::frame::{Column, Values};
use crate::numeric::bits::exact_key;

pub fn of_column(column: &Column) -> String {
    match &column.values {
        Values::Numbers(values) => digest(values, exact_key),
        Values::Categories { codes, labels } => {
            let keys: Vec<u64> = labels.iter().map(|label| xxh3_64(label.as_bytes())).collect();
            digest(codes, |code| keys.get(code as usize).copied().unwrap_or(u64::MAX))
        }
    }
}

/// In hexadecimal, since R has no 64-bit integers.
pub fn digest<T: Copy>(values: &[T], key: impl Fn(T) -> u64) -> String {
    const BLOCK: usize = 1024;
    let (mut hasher, mut bytes) = (Xxh3Default::new(), [0; 8 * BLOCK]);
    for block in values.chunks(BLOCK) {
        for (slot, &value) in bytes.chunks_exact_mut(8).zip(block) {
            slot.copy_from_slice(&key(value).to_le_bytes());
        }
        hasher.update(&bytes[..8 * block.len()]);
    }
    format!("{:016x}", hasher.digest())
}
