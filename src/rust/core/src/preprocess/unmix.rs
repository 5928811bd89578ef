//! A linear function of components, as one of the columns that they were made from.

use super::recipe::{ColumnRecipe, Recipe, Rule};
use crate::numeric::vector::add_multiple;

fn is_component(column: &ColumnRecipe) -> bool {
    matches!(column.rule, Rule::Component { .. })
}

impl Recipe {
    pub fn mixes_columns(&self) -> bool {
        self.outputs.iter().any(is_component)
    }

    /// `means`, but each component at its value when its inputs, which are centred, are all zero.
    pub fn references(&self, means: &[f64]) -> Vec<f64> {
        let reference = |(column, &mean): (&ColumnRecipe, &f64)| {
            if is_component(column) { -column.center * column.factor } else { mean }
        };
        self.outputs.iter().zip(means).map(reference).collect()
    }

    /// The outputs that are no components, and then the inputs of each projection.
    pub fn unmixed(&self, means: &[f64]) -> Self {
        let plain = self.outputs.iter().zip(means).filter(|(column, _)| !is_component(column));
        let inputs = self.projections.iter().flatten().map(|input| (input, &0.0));
        let (outputs, means) =
            plain.chain(inputs).map(|(column, &mean)| (column.clone(), mean)).unzip();
        Self { outputs, means, projections: Vec::new(), restoration: self.restoration.clone() }
    }

    /// From the slopes of the outputs to those of [`Self::unmixed`].
    pub fn unmix(&self, slopes: &[f64]) -> Vec<f64> {
        let mut of_inputs =
            Vec::from_iter(self.projections.iter().map(|inputs| vec![0.0; inputs.len()]));
        let mut plain = Vec::new();
        for (column, &slope) in self.outputs.iter().zip(slopes) {
            match &column.rule {
                Rule::Component { projection, loadings } => {
                    add_multiple(&mut of_inputs[*projection], slope * column.factor, loadings)
                }
                _ => plain.push(slope),
            }
        }
        [plain, of_inputs.concat()].concat()
    }
}
