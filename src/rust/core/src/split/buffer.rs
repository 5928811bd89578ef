//! The distance that training rows keep from test rows.

use crate::data::frame::gather;

/// A k-d tree reads this many points one by one.
const LEAF_POINTS: usize = 16;

#[derive(Clone, Debug)]
pub struct Buffer {
    /// One finite value per row.
    pub x: Vec<f64>,
    pub y: Vec<f64>,
    /// Training rows are further than this from every test row, in a straight line.
    pub radius: f64,
}

impl Buffer {
    pub(super) fn take(&self, rows: &[u32]) -> Self {
        Self { x: gather(&self.x, rows), y: gather(&self.y, rows), radius: self.radius }
    }

    /// Tells whether a row is within the radius of any of `rows`.
    pub(super) fn around(&self, rows: &[u32]) -> impl Fn(u32) -> bool + Sync {
        let point = |row: u32| [self.x[row as usize], self.y[row as usize]];
        let mut tree: Vec<[f64; 2]> = rows.iter().map(|&row| point(row)).collect();
        tree.sort_unstable_by_key(|point| point.map(f64::to_bits));
        tree.dedup();
        arrange(&mut tree, 0);
        move |row| any_within(&tree, 0, point(row), [0.0; 2], self.radius)
    }
}

/// An implicit k-d tree: the middle point divides the others along `axis`.
fn arrange(points: &mut [[f64; 2]], axis: usize) {
    if points.len() > LEAF_POINTS {
        let order = |a: &[f64; 2], b: &[f64; 2]| a[axis].total_cmp(&b[axis]);
        let (below, _, above) = points.select_nth_unstable_by(points.len() / 2, order);
        arrange(below, 1 - axis);
        arrange(above, 1 - axis);
    }
}

/// `offsets` is how far `at` is from the box that holds `tree`, along each axis.
fn any_within(
    tree: &[[f64; 2]],
    axis: usize,
    at: [f64; 2],
    mut offsets: [f64; 2],
    radius: f64,
) -> bool {
    let is_short = |[x, y]: [f64; 2]| (x / radius).powi(2) + (y / radius).powi(2) <= 1.0;
    let is_near = |point: &[f64; 2]| is_short([point[0] - at[0], point[1] - at[1]]);
    if tree.len() <= LEAF_POINTS {
        return tree.iter().any(is_near);
    }
    let middle = tree.len() / 2;
    let (below, above) = (&tree[..middle], &tree[middle + 1..]);
    let offset = at[axis] - tree[middle][axis];
    let (near, far) = if offset < 0.0 { (below, above) } else { (above, below) };
    if is_near(&tree[middle]) || any_within(near, 1 - axis, at, offsets, radius) {
        return true;
    }
    offsets[axis] = offset;
    is_short(offsets) && any_within(far, 1 - axis, at, offsets, radius)
}
