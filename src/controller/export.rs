//! Keeps the exported ConfigMap.

use std::collections::BTreeMap;

use k8s_openapi::{api::core::v1::ConfigMap, apimachinery::pkg::apis::meta::v1::OwnerReference};
use kube::{
    Api, ResourceExt,
    api::{DeleteParams, PostParams, Preconditions},
    core::ObjectMeta,
};

use super::{Context, object::FIELD_MANAGER};
use crate::{
    api::{Export, Network},
    model::{Blueprint, Finding, Reason, Severity},
    report::export::values,
    scope::ClusterScope,
};

/// Keeps `kept`, the ConfigMap that status names, as the spec wants it. Returns why not, if it may not.
/// A network that `is_partial` takes no key away.
pub async fn export(
    context: &Context,
    object: &ObjectMeta,
    scope: &ClusterScope,
    network: Option<&Network>,
    is_partial: bool,
    kept: &mut Export,
) -> kube::Result<Option<Finding>> {
    let (exporter, wanted) = (Exporter::new(context, object), &scope.spec().export);
    if let Some(name) = &wanted.config_map_name {
        // Consumers keep the last good values while Azure cannot be read.
        let Some(network) = network.filter(|it| it.network_spec.vnet.id.is_some()) else { return Ok(None) };
        let values = values(scope.tenancy().anchor.subscription(), network);
        let refusal = exporter.publish(name, values, is_partial).await?;
        if refusal.is_some() {
            return Ok(refusal);
        }
    }
    if let Some(former) = kept.config_map_name.as_ref().filter(|_| kept != wanted) {
        exporter.withdraw(former).await?;
    }
    *kept = wanted.clone();
    Ok(None)
}

struct Exporter {
    api: Api<ConfigMap>,
    /// Kubernetes deletes the ConfigMap with the object.
    owner: OwnerReference,
}

impl Exporter {
    fn new(context: &Context, object: &ObjectMeta) -> Self {
        let owner = OwnerReference {
            api_version: context.clusters.api_version.clone(),
            kind: context.clusters.kind.clone(),
            name: object.name.clone().unwrap_or_default(),
            uid: object.uid.clone().unwrap_or_default(),
            controller: Some(true),
            block_owner_deletion: None,
        };
        Self { api: Api::namespaced(context.client.clone(), object.namespace.as_deref().unwrap_or_default()), owner }
    }

    /// By name and not by UID, so that an object restored from a backup finds its ConfigMap again.
    fn owns(&self, found: &ConfigMap) -> bool {
        let named = |it: &OwnerReference| (it.api_version.clone(), it.kind.clone(), it.name.clone());
        found.owner_references().iter().any(|reference| named(reference) == named(&self.owner))
    }

    /// Returns why not, if it may not.
    async fn publish(
        &self,
        name: &str,
        values: BTreeMap<String, String>,
        keeps_others: bool,
    ) -> kube::Result<Option<Finding>> {
        let refusal = |why: &str| {
            Some(Finding::new(Severity::Stuck, Reason::ExportRefused, format!("spec.export.configMapName: {why}")))
        };
        let found = match self.api.get_opt(name).await {
            Err(kube::Error::Api(status)) if status.code == 403 => return Ok(refusal(&status.message)),
            found => found?,
        };
        if found.as_ref().is_some_and(|found| !self.owns(found)) {
            return Ok(refusal(&format!("the ConfigMap {name} is someone else's. Name another")));
        }
        let mut wanted = found.clone().unwrap_or_default();
        wanted.data.take_if(|_| !keeps_others);
        wanted.data.get_or_insert_default().extend(values);
        (wanted.metadata.name, wanted.metadata.owner_references) = (Some(name.into()), Some(vec![self.owner.clone()]));
        let options = PostParams { field_manager: Some(FIELD_MANAGER.into()), ..PostParams::default() };
        let written = match found {
            Some(found) if found == wanted => return Ok(None),
            Some(_) => self.api.replace(name, &options, &wanted).await,
            None => self.api.create(&options, &wanted).await,
        };
        match written {
            Err(kube::Error::Api(status)) if matches!(status.code, 400 | 403 | 422) => Ok(refusal(&status.message)),
            written => written.map(|_| None),
        }
    }

    async fn withdraw(&self, name: &str) -> kube::Result<()> {
        if let Some(ours) = self.api.get_opt(name).await?.filter(|found| self.owns(found)) {
            let unchanged = Preconditions { resource_version: ours.resource_version(), uid: ours.uid() };
            self.api.delete(name, &DeleteParams::default().preconditions(unchanged)).await?;
        }
        Ok(())
    }
}
