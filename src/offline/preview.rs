//! A plan as users and programs see it. Its JSON form is public.

use serde::Serialize;
use serde_json::Value;

use crate::{
    api::AzureCluster,
    model::{Finding, Reason, Severity, Standing},
    plan::{Action, Item},
};

/// What applying or deleting one AzureCluster would do. `Display` gives the text that `aznet plan` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Preview {
    /// The object, as `namespace/name`.
    pub object: String,
    /// Every resource concerned, in the order of their IDs.
    pub resources: Vec<ResourcePreview>,
    /// What stands in the way, or is worth knowing.
    pub problems: Vec<Problem>,
    complete: bool,
}

/// What would happen to one Azure resource.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ResourcePreview {
    /// Its Azure ID.
    pub id: String,
    /// Its Azure type.
    pub r#type: String,
    /// What would be done to it.
    pub action: PreviewAction,
    /// The fields that would change.
    pub changes: Vec<FieldChange>,
    /// Why Azure would refuse that as things stand, if it would.
    pub refused: Option<String>,
    #[serde(skip)]
    pub(super) title: String,
}

/// What would be done to a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum PreviewAction {
    /// It is absent and would be made.
    Create,
    /// It is owned and would be written.
    Change,
    /// It would become owned.
    Adopt,
    /// It is owned and would go.
    Delete,
    /// It is someone else's and is left alone.
    Foreign,
    /// It is owned and stays as it is.
    Unchanged,
}

/// A field that would change. One with no `to` is removed.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FieldChange {
    /// ARM's name for it, with list members by name, such as `securityRules.ssh.priority`.
    pub field: String,
    /// Its value now.
    pub from: Option<Value>,
    /// Its value afterwards.
    pub to: Option<Value>,
}

/// Something that the object's conditions or notices would say.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// The cause in one word, as in a condition.
    pub reason: String,
    /// The cause and the next step.
    pub message: String,
    /// Whether it would keep the object from being ready.
    pub blocking: bool,
}

impl Preview {
    pub(super) fn new(cluster: &AzureCluster, items: &[Item], findings: &[Finding]) -> Self {
        let problem = |it: &Finding| Problem {
            reason: format!("{:?}", it.reason),
            message: it.message.clone(),
            blocking: it.severity >= Severity::Waiting,
        };
        let is_blind = |it: &Finding| {
            it.severity == Severity::Halt
                || matches!(
                    it.reason,
                    Reason::AzureDenied | Reason::AzureRefused | Reason::AzureUnavailable | Reason::Throttled
                )
        };
        Self {
            object: format!("{}/{}", cluster.namespace(), cluster.name()),
            resources: items.iter().filter_map(ResourcePreview::of).collect(),
            problems: findings.iter().map(problem).collect(),
            complete: !findings.iter().any(is_blind),
        }
    }

    /// False if Azure could not be read or the spec would be refused whole. `problems` says why.
    pub fn is_complete(&self) -> bool {
        self.complete
    }

    /// Whether Azure is not as the manifest says.
    pub fn has_changes(&self) -> bool {
        self.resources.iter().any(|it| !matches!(it.action, PreviewAction::Foreign | PreviewAction::Unchanged))
            || self.problems.iter().any(|problem| problem.blocking)
    }
}

impl ResourcePreview {
    fn of(item: &Item) -> Option<Self> {
        let action = match (item.action, item.standing) {
            _ if item.is_leaving => PreviewAction::Delete,
            (Action::Create, _) => PreviewAction::Create,
            (Action::Update, _) => PreviewAction::Change,
            (Action::Adopt, _) | (Action::Leave, Standing::Adopting) => PreviewAction::Adopt,
            (Action::Delete, _) => PreviewAction::Delete,
            (Action::Leave, Standing::Foreign) => PreviewAction::Foreign,
            (Action::Leave, Standing::Owned) => PreviewAction::Unchanged,
            (Action::Leave, Standing::Absent | Standing::Unknown) => return None,
        };
        let changes = item.visible_changes().filter(|_| !item.is_leaving).map(|it| FieldChange {
            field: it.field(),
            from: it.from.clone(),
            to: it.to.clone(),
        });
        Some(Self {
            id: item.id.to_string(),
            r#type: item.kind.arm_type.into(),
            action,
            changes: changes.collect(),
            refused: item.obstacle.clone(),
            title: item.kind.describe(&item.id),
        })
    }
}
