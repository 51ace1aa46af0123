//! The streams that wake the controller.

use std::sync::Arc;

use futures::{Stream, StreamExt, stream};
use kube::{
    Api, Resource, ResourceExt,
    core::{ApiResource, DynamicObject, DynamicResourceScope},
    runtime::{
        WatchStreamExt,
        reflector::store::Writer,
        watcher::{self, Event, watcher},
    },
};

use super::{Context, Summary};
use crate::api;

/// Small pages keep the first listing from setting the peak of memory.
const PAGE: u32 = 100;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Name {
    pub namespace: String,
    pub name: String,
}

impl Name {
    pub fn of(summary: &Summary) -> Self {
        Self { namespace: summary.namespace().unwrap_or_default(), name: summary.name_any() }
    }
}

pub enum News {
    /// The cache has a new version of the object, or has lost it.
    Changed(Name),
    /// The object's identity has changed.
    Woken(Name),
    /// A listing has reached the cache, and may hide any change since the last.
    Listed,
}

fn watched<K>(context: &Context, namespace: Option<&str>, resource: &ApiResource) -> Api<K>
where
    K: Resource<DynamicType = ApiResource, Scope = DynamicResourceScope>,
{
    match namespace {
        Some(namespace) => Api::namespaced_with(context.watch_client.clone(), namespace, resource),
        None => Api::all_with(context.watch_client.clone(), resource),
    }
}

pub fn clusters(
    context: &Context,
    namespace: Option<&str>,
    writer: Writer<Summary>,
) -> impl Stream<Item = News> + use<> {
    let events = watcher(
        watched(context, namespace, &context.clusters),
        watcher::Config::default().labels_from(&context.settings.selector).page_size(PAGE),
    );
    events.default_backoff().reflect(writer).flat_map(|event| {
        stream::iter(match event.inspect_err(|error| tracing::warn!(%error, "could not watch AzureClusters")) {
            Ok(Event::Apply(object) | Event::Delete(object)) => Some(News::Changed(Name::of(&object))),
            Ok(Event::InitDone) => Some(News::Listed),
            Ok(Event::Init | Event::InitApply(_)) | Err(_) => None,
        })
    })
}

/// The objects whose identity has changed.
pub fn identities(context: &Arc<Context>, namespace: Option<&str>) -> impl Stream<Item = News> + use<> {
    let identities = watched::<DynamicObject>(context, namespace, &api::identities(&context.settings.api_group));
    let context = context.clone();
    watcher(identities, watcher::Config::default().page_size(PAGE)).default_backoff().flat_map(move |event| {
        let mut users = Vec::new();
        match event {
            Ok(Event::Apply(identity) | Event::Delete(identity)) => {
                let changed = Some((identity.namespace().unwrap_or_default(), identity.name_any()));
                let affected = context.summaries().filter(|summary| summary.identity == changed);
                users.extend(affected.map(|user| News::Woken(Name::of(&user))));
            }
            Ok(_) => {}
            Err(error) => tracing::warn!(%error, "could not watch AzureClusterIdentities"),
        }
        stream::iter(users)
    })
}
