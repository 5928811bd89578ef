//! A finished tree, at eight bytes a node.

use serde::{Deserialize, Serialize};

use crate::learn::tree::packed::Packed;

pub const MAX_COLUMNS: usize = 1 << 21;
/// A tree has fewer than two nodes per row, and a node has 26 bits to name another.
pub const MAX_ROWS: usize = 1 << 25;

/// The lowest bit is set for a split, which holds a cut (16 bits), a column (21) and the position
/// of its left child (26); the right child follows the left. A leaf holds a double whose last bit
/// is dropped or, for many classes, a range of the tree's class counts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Node(u64);

impl Node {
    /// Ranks up to `cut` go left.
    #[inline]
    pub fn split(column: u32, cut: u16, left: usize) -> Self {
        Self(1 | u64::from(cut) << 1 | u64::from(column) << 17 | (left as u64) << 38)
    }

    #[inline]
    pub fn mean_leaf(mean: f64) -> Self {
        Self(mean.to_bits() & !1)
    }

    #[inline]
    pub fn counts_leaf(start: usize, len: usize) -> Self {
        Self((len as u64) << 1 | (start as u64) << 27)
    }

    #[inline]
    pub fn from_bytes(bytes: [u8; 8]) -> Self {
        Self(u64::from_le_bytes(bytes))
    }

    #[inline]
    pub fn to_bytes(self) -> [u8; 8] {
        self.0.to_le_bytes()
    }

    #[inline]
    pub fn is_split(self) -> bool {
        self.0 & 1 == 1
    }

    #[inline]
    pub fn cut(self) -> u16 {
        (self.0 >> 1) as u16
    }

    #[inline]
    pub fn column(self) -> usize {
        (self.0 >> 17) as usize % MAX_COLUMNS
    }

    #[inline]
    pub fn left(self) -> usize {
        (self.0 >> 38) as usize
    }

    #[inline]
    pub fn mean(self) -> f64 {
        f64::from_bits(self.0)
    }

    #[inline]
    pub fn counts(self) -> std::ops::Range<usize> {
        let start = (self.0 >> 27) as usize;
        start..start + (self.0 >> 1) as usize % (1 << 26)
    }
}

/// How many of a node's samples are of one class.
#[derive(Clone, Copy, Debug)]
pub struct ClassCount {
    pub class: u32,
    pub weight: u32,
}

impl ClassCount {
    #[inline]
    pub fn from_bytes(bytes: [u8; 8]) -> Self {
        let word = u64::from_le_bytes(bytes);
        Self { class: word as u32, weight: (word >> 32) as u32 }
    }

    #[inline]
    pub fn to_bytes(self) -> [u8; 8] {
        (u64::from(self.class) | u64::from(self.weight) << 32).to_le_bytes()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tree {
    /// The root first, and children after their parent.
    pub nodes: Packed<8>,
    pub class_counts: Packed<8>,
    /// For each factor in turn, a rank per level and then the rank of unseen levels.
    pub level_ranks: Packed<2>,
    /// The size of each leaf's sample, mostly in one byte. Only contributions read them.
    #[serde(default, with = "serde_bytes")]
    pub covers: Vec<u8>,
}

impl Tree {
    #[inline]
    pub fn node(&self, position: usize) -> Node {
        Node::from_bytes(self.nodes.0[position])
    }

    /// `covers` follow the order of the nodes.
    pub fn with_leaf_covers(self, covers: &[u32]) -> Self {
        Self { covers: postcard::to_allocvec(covers).expect("numbers serialise"), ..self }
    }

    /// Empty if they are damaged.
    pub fn leaf_covers(&self) -> Vec<u32> {
        postcard::from_bytes(&self.covers).unwrap_or_default()
    }

    pub fn n_bytes(&self) -> usize {
        let Self { nodes, class_counts, level_ranks, covers } = self;
        let words = nodes.0.len() + class_counts.0.len();
        size_of::<Self>() + 8 * words + 2 * level_ranks.0.len() + covers.len()
    }

    /// Whether every walk from the root ends in a leaf that can be read.
    pub fn is_valid(&self, n_columns: usize, n_level_ranks: usize, classes: Option<usize>) -> bool {
        let (nodes, counts) = (&self.nodes.0, &self.class_counts.0);
        let count_is_valid = |&bytes: &[u8; 8]| {
            let count = ClassCount::from_bytes(bytes);
            count.weight > 0 && classes.is_some_and(|classes| (count.class as usize) < classes)
        };
        // Written without branches, since leaves and splits alternate unpredictably.
        let node_is_valid = |(position, &bytes): (usize, &[u8; 8])| {
            let node = Node::from_bytes(bytes);
            let children = (node.left() > position) & (node.left() + 1 < nodes.len());
            let split = children & (node.column() < n_columns);
            let leaf = match classes {
                None => node.mean().abs() < 1e290,
                Some(_) => !node.counts().is_empty() & (node.counts().end <= counts.len()),
            };
            (node.is_split() & split) | (!node.is_split() & leaf)
        };
        !nodes.is_empty()
            && self.level_ranks.0.len() == n_level_ranks
            && counts.iter().all(count_is_valid)
            && nodes.iter().enumerate().fold(true, |valid, node| valid & node_is_valid(node))
    }
}
