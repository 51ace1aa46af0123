//! The Kubernetes side: watches, scheduling, the finalizer, status and Events.

mod export;
mod identity;
mod lanes;
mod lease;
mod metrics;
mod object;
mod owner;
mod pass;
mod preflight;
mod probes;
mod roster;
mod schedule;
mod summary;
mod transport;
mod watch;

use std::{sync::Arc, time::Duration};

use futures::{
    StreamExt,
    future::{BoxFuture, Shared},
    stream::select_all,
};
use kube::{
    Api, Client,
    core::{ApiResource, DynamicObject, Selector},
    runtime::reflector::{Store, store::Writer},
};
pub use lease::{Election, Fence};
pub use metrics::Metrics;
pub use preflight::check_crds;
pub use probes::serve_probes;
use summary::Summary;
pub use transport::Supervised;

use crate::{
    api::{self, annotations::Policy},
    azure::Azure,
};

pub type Stop = Shared<BoxFuture<'static, ()>>;

pub struct Settings {
    pub api_group: String,
    /// Empty for all.
    pub namespaces: Vec<String>,
    /// `None` for all.
    pub trusted_namespaces: Option<Vec<String>>,
    pub default_policy: Policy,
    /// The objects that are this process's to attend to.
    pub selector: Selector,
    pub fill_cluster_endpoint: bool,
    pub resync: Duration,
    pub concurrency: usize,
}

struct Context {
    client: Client,
    watch_client: Client,
    azure: Azure,
    metrics: Arc<Metrics>,
    settings: Settings,
    clusters: ApiResource,
    /// One for each watched namespace.
    stores: Vec<Store<Summary>>,
    lanes: lanes::Lanes,
}

impl Context {
    fn summaries(&self) -> impl Iterator<Item = Arc<Summary>> {
        self.stores.iter().flat_map(Store::state)
    }

    fn api(&self, namespace: &str, resource: &ApiResource) -> Api<DynamicObject> {
        Api::namespaced_with(self.client.clone(), namespace, resource)
    }
}

/// Two clients for the cluster in the environment: one that gives up on a silent connection, and one for watches.
pub async fn connect() -> Result<[Client; 2], Box<dyn std::error::Error>> {
    let patient = kube::Config::infer().await?;
    let mut impatient = patient.clone();
    impatient.read_timeout = Some(Duration::from_secs(30));
    Ok([impatient.try_into()?, patient.try_into()?])
}

pub async fn run(
    [client, watch_client]: [Client; 2],
    azure: Azure,
    metrics: Arc<Metrics>,
    settings: Settings,
    stop: Stop,
) {
    let clusters = api::clusters(&settings.api_group);
    let mut namespaces: Vec<_> = settings.namespaces.iter().cloned().map(Some).collect();
    namespaces.sort();
    namespaces.dedup();
    if namespaces.is_empty() {
        namespaces.push(None);
    }
    let writers: Vec<_> = namespaces.iter().map(|_| Writer::new(clusters.clone())).collect();
    let context = Arc::new(Context {
        stores: writers.iter().map(Writer::as_reader).collect(),
        lanes: lanes::Lanes::new(settings.concurrency),
        client,
        watch_client,
        azure,
        metrics,
        settings,
        clusters,
    });
    context.metrics.lead(context.stores.clone());
    let watches = namespaces.iter().zip(writers).flat_map(|(namespace, writer)| {
        let namespace = namespace.as_deref();
        [watch::clusters(&context, namespace, writer).boxed(), watch::identities(&context, namespace).boxed()]
    });
    let news = select_all(watches);
    tracing::info!(group = context.settings.api_group, "watching AzureClusters");
    roster::run(context, news, stop).await;
}
