//! What can be seen through a doorway.

use geometry::silhouette::Silhouette;

use super::Subject;
use super::walkway::near_triangles;
use crate::core::Skipped;

const RAY_SPACING_M: f64 = 0.05;
/// A host 100 m square.
const MOST_RAYS: usize = 4_000_000;

#[derive(Debug)]
pub(crate) struct Sight {
    /// The number of rays that miss the host.
    pub(crate) past_host: usize,
    pub(crate) past_layer: Silhouette,
}

impl Subject<'_> {
    pub(crate) fn sight(&self) -> Result<&Sight, Skipped> {
        self.derived.sight.get_or_init(|| self.cast_rays()).as_ref().map_err(Clone::clone)
    }

    fn cast_rays(&self) -> Result<Sight, Skipped> {
        // A model with no host is its own.
        let host = self.host()?.map_or(self.model, |host| &host.model);
        let bounds = host.bounds();
        if bounds.is_empty() {
            return Err(Skipped::because("its host has no triangles"));
        }
        let Some(mut rays) = Silhouette::over(&bounds, RAY_SPACING_M, MOST_RAYS) else {
            return Err(Skipped::because("its host is over 100 m square"));
        };
        rays.block(near_triangles(host));
        let past_host = rays.open_rays().count();
        rays.block(near_triangles(self.model));
        Ok(Sight { past_host, past_layer: rays })
    }
}
