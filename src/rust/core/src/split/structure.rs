//! What ties rows together: groups and time.

use serde::Deserialize;

use crate::frame::gather;

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Structure {
    /// One code per row. Rows with equal codes stay on one side of every split.
    pub groups: Option<Vec<u32>>,
    pub times: Option<Vec<f64>>,
}

impl Structure {
    pub fn rows_are_independent(&self) -> bool {
        self.groups.is_none() && self.times.is_none()
    }

    pub fn take(&self, rows: &[u32]) -> Self {
        Self {
            groups: self.groups.as_ref().map(|groups| gather(groups, rows)),
            times: self.times.as_ref().map(|times| gather(times, rows)),
        }
    }
}
