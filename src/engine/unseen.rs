//! For how long a create may still come to light.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use tokio::time::Instant;

use super::observe::REPLICATION_LAG;
use crate::model::{Kind, ResourceId};

/// Private DNS shows nothing of a create for about 34 s in recorded traffic.
const LATE_APPEARANCE: Duration = Duration::from_secs(60);

/// The resources that may have been created and have not been seen, each with the end of the wait.
#[derive(Default)]
pub struct Unseen(BTreeMap<ResourceId, Instant>);

impl Unseen {
    /// Starts the wait, or starts it anew.
    pub fn add(&mut self, id: &ResourceId, kind: &Kind) {
        let wait = if kind.api.appears_late {
            LATE_APPEARANCE
        } else {
            REPLICATION_LAG
        };
        self.0.insert(id.clone(), Instant::now() + wait);
    }

    /// Also if its wait has ended since the last plan.
    pub fn contains(&self, id: &ResourceId) -> bool {
        self.0.contains_key(id)
    }

    pub fn current(&self) -> impl Iterator<Item = &ResourceId> {
        let now = Instant::now();
        let unexpired = self.0.iter().filter(move |(_, end)| now < **end);
        unexpired.map(|(id, _)| id)
    }

    /// Keeps only what a plan has not seen either, and starts the wait for what it adds.
    pub fn update(&mut self, still_unseen: &BTreeSet<ResourceId>, kinds: &[&'static Kind]) {
        let earlier = std::mem::take(&mut self.0);
        for id in still_unseen {
            if let Some(end) = earlier.get(id) {
                self.0.insert(id.clone(), *end);
            } else if let Some(kind) = Kind::of(kinds, id) {
                self.add(id, kind);
            }
        }
    }
}
