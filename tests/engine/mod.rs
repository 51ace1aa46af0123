//! The real engine against armsim, in one process on paused time.

mod absence;
mod advice;
#[path = "../aks.rs"]
mod aks;
mod azure_behaviour;
mod azure_rules;
mod bad_input;
mod blind_spots;
mod built_hub;
mod capz;
mod crashes;
mod declarations;
mod defaults;
mod fields;
#[path = "../fixtures.rs"]
#[allow(dead_code, reason = "the integration tests use the rest")]
mod fixtures;
mod fleet;
mod generate;
mod handover;
mod hub;
mod kept_as_found;
mod landing_zone;
mod late_creates;
#[path = "../lives.rs"]
mod lives;
mod managed;
mod neighbours;
mod other_kinds;
mod other_owner;
#[path = "../platform.rs"]
mod platform;
mod preview;
mod refused_beforehand;
mod rig;
mod roles;
mod second_kind;
mod shared;
mod simulation;
mod snapshots;
#[path = "../upgrade/stored.rs"]
mod stored;
mod traffic;
#[path = "../zone.rs"]
mod zone;

/// How many random cases to try. `make soak` asks for more than a debug build has time for.
fn size(variable: &str, default: usize) -> usize {
    std::env::var(variable).map_or(default, |it| it.parse().unwrap())
}
