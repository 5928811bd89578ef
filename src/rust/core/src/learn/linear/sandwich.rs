//! The covariance of coefficients when rows come in clusters.
//!
//! It is the sandwich `c B⁻¹ (Σ u u') B⁻¹`, where `B` is the curvature of the loss, `u` a cluster's
//! summed gradient, and `c = G / (G - 1) × (n - 1) / (n - p)` for `G` clusters. Intervals then have
//! `G - 1` degrees of freedom.

use super::algebra::{add_cross_product, dot, matrix, matrix_mut};
use super::basis::Basis;
use super::cholesky::Cholesky;
use super::design::Block;
use crate::{Context, Result};

pub fn count_clusters(clusters: &[u32]) -> usize {
    clusters.iter().max().map_or(0, |&highest| highest as usize + 1)
}

/// A root of the cluster-robust covariance. A row's gradient is its values times each of its
/// `pulls`, which come column by column for a block.
pub fn sandwich(
    basis: &Basis,
    bread: &Cholesky,
    clusters: &[u32],
    context: &Context,
    pulls: impl Fn(&Block) -> Vec<f64>,
) -> Result<Vec<f64>> {
    let (design, size, n_clusters) =
        (&basis.design, bread.lower().nrows(), count_clusters(clusters));
    let n_values = size * (n_clusters + n_clusters.min(size));
    context.afford(n_values * size_of::<f64>(), "The table of covariances")?;
    let mut gradients = vec![0.0; size * n_clusters];
    let mut block = Block::default();
    for start in (0..design.n_rows()).step_by(design.block_rows()) {
        context.check()?;
        design.read(start, &mut block);
        let pulls = pulls(&block);
        let columns = || block.values.chunks(block.n_rows);
        let pairs = pulls.chunks(block.n_rows).flat_map(|pulls| columns().map(move |x| (pulls, x)));
        for (j, (pulls, column)) in pairs.enumerate() {
            for ((pull, x), &cluster) in pulls.iter().zip(column).zip(&clusters[start..]) {
                gradients[cluster as usize * size + j] += pull * x;
            }
        }
    }
    let (n, g) = (design.n_rows() as f64, n_clusters as f64);
    let adjustment = (g / (g - 1.0) * (n - 1.0) / (n - size as f64)).sqrt();
    if n_clusters > size {
        gradients = square_root_of_products(&gradients, size, context)?;
    }
    bread.solve(&mut gradients, context)?;
    Ok(gradients.into_iter().map(|value| value * adjustment).collect())
}

/// A square `L` with `L L' = U U'`, for the `size` rows of `U`.
fn square_root_of_products(vectors: &[f64], size: usize, context: &Context) -> Result<Vec<f64>> {
    let mut products = vec![0.0; size * size];
    if dot(vectors, vectors) == 0.0 {
        return Ok(products);
    }
    for batch in vectors.chunks(256 * size) {
        context.check()?;
        let by_cluster = matrix(batch, size).transpose();
        add_cross_product(matrix_mut(&mut products, size), by_cluster, by_cluster);
    }
    let factor = Cholesky::damped(matrix(&products, size), context)?;
    matrix_mut(&mut products, size).copy_from(factor.lower());
    Ok(products)
}
