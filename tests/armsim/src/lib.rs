//! A stateful simulator of Azure Resource Manager and Entra.
//!
//! It follows recorded traffic and Azure's documentation. Where neither settles a question, it
//! takes the reading that is harder on a client. [`Sim`] answers requests without a socket, and
//! [`serve`] puts it behind TLS on loopback.

mod access;
mod aks;
mod catalog;
mod certificate;
mod cloud;
mod concurrency;
mod config;
mod denials;
mod entra;
mod error;
mod faults;
mod groups;
mod hub;
mod id;
mod json;
mod kinds;
mod links;
mod lists;
mod locks;
mod log;
mod operations;
mod policy;
mod polls;
mod queries;
mod references;
mod registration;
mod render;
mod route;
mod schema;
mod server;
mod sim;
mod store;
mod tags;

mod throttle;
mod usage;
mod versions;
mod wire;
mod writes;

pub use access::RoleAssignment;
pub use config::{Config, Timing, WorkloadCluster};
pub use denials::DenyAssignment;
pub use entra::{CredentialKind, IDENTITY_HEADER, TokenRequest};
pub use error::ApiError;
pub use faults::{Fault, FaultEffect};
pub use locks::LockLevel;
pub use log::LoggedRequest;
pub use policy::Policy;
pub use queries::Query;
pub use server::{Server, serve};
pub use sim::Sim;
