//! Azure resource IDs.

use std::{cmp::Ordering, fmt, hash, str::FromStr, sync::Arc};

/// The ID of a resource group or of something in one. Azure changes the case of IDs, so comparison
/// ignores it.
#[derive(Clone)]
pub struct ResourceId {
    text: Arc<str>,
    key: Arc<str>,
    /// The number of segments. Planning asks for it very often.
    depth: usize,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "{0:?} is not an Azure resource ID of the form \
     /subscriptions/S/resourceGroups/G/providers/P/TYPE/NAME"
)]
pub struct InvalidId(String);

const GROUP_SEGMENTS: usize = 4;
const TOP_LEVEL_SEGMENTS: usize = 8;

impl ResourceId {
    fn new(text: String, depth: usize) -> Self {
        Self {
            key: text.to_lowercase().into(),
            text: text.into(),
            depth,
        }
    }

    pub fn of_group(subscription: &str, name: &str) -> Self {
        let text = format!(
            "/subscriptions/{}/resourceGroups/{}",
            one_segment(subscription),
            one_segment(name)
        );
        Self::new(text, GROUP_SEGMENTS)
    }

    /// A Microsoft.Network resource in the same group as this ID.
    pub fn network(&self, collection: &str, name: &str) -> Self {
        self.of_provider("Microsoft.Network", collection, name)
    }

    /// A top-level resource in the same group as this ID.
    pub fn of_provider(&self, provider: &str, collection: &str, name: &str) -> Self {
        let group = self.prefix(GROUP_SEGMENTS);
        let name = one_segment(name);
        let text = format!("{group}/providers/{provider}/{collection}/{name}");
        Self::new(text, TOP_LEVEL_SEGMENTS)
    }

    pub fn child(&self, collection: &str, name: &str) -> Self {
        let text = format!("{}/{collection}/{}", self.text, one_segment(name));
        Self::new(text, self.depth + 2)
    }

    /// As pins store it: `subscription/group/name`.
    pub fn address(&self) -> String {
        format!(
            "{}/{}/{}",
            self.subscription(),
            self.group_name(),
            self.name()
        )
    }

    /// The network resource with that [`Self::address`].
    pub fn at_address(address: &str, collection: &str) -> Option<Self> {
        let (subscription, rest) = address.split_once('/')?;
        let (group, name) = rest.split_once('/')?;
        Some(Self::of_group(subscription, group).network(collection, name))
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The spelling that is the same for every spelling of this ID.
    pub fn key(&self) -> &str {
        &self.key
    }

    pub fn segments(&self) -> impl Iterator<Item = &str> {
        self.text.split('/').skip(1)
    }

    pub fn subscription(&self) -> &str {
        self.segments().nth(1).unwrap_or_default()
    }

    pub fn group_name(&self) -> &str {
        self.segments().nth(3).unwrap_or_default()
    }

    pub fn name(&self) -> &str {
        self.text.rsplit('/').next().unwrap_or_default()
    }

    /// The last type segment, such as `subnets`.
    pub fn collection(&self) -> &str {
        self.text.rsplit('/').nth(1).unwrap_or_default()
    }

    /// The full type in lower case, such as `microsoft.network/virtualnetworks/subnets`.
    pub fn arm_type(&self) -> String {
        let mut segments = self.key.split('/').skip(GROUP_SEGMENTS + 2);
        match segments.next() {
            None => "microsoft.resources/resourcegroups".into(),
            Some(provider) => segments
                .step_by(2)
                .fold(String::with_capacity(64) + provider, |path, part| {
                    path + "/" + part
                }),
        }
    }

    pub fn is_vnet(&self) -> bool {
        self.arm_type() == "microsoft.network/virtualnetworks"
    }

    pub fn is_group(&self) -> bool {
        self.depth == GROUP_SEGMENTS
    }

    pub fn group(&self) -> Self {
        self.truncated(GROUP_SEGMENTS)
    }

    /// The resource that this one is a child of. Groups and top-level resources have none.
    pub fn parent(&self) -> Option<Self> {
        (self.depth > TOP_LEVEL_SEGMENTS).then(|| self.truncated(self.depth - 2))
    }

    pub fn top_level(&self) -> Self {
        self.truncated(TOP_LEVEL_SEGMENTS)
    }

    /// Whether this is `other` or lies inside it.
    pub fn within(&self, other: &Self) -> bool {
        self.key
            .strip_prefix(&*other.key)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    /// Group and names only, such as `rg1/v1/node`, for messages.
    pub fn short(&self) -> String {
        let names = self.segments().skip(TOP_LEVEL_SEGMENTS - 1).step_by(2);
        names.fold(self.group_name().into(), |path: String, name| {
            path + "/" + name
        })
    }

    fn prefix(&self, segments: usize) -> &str {
        self.text
            .match_indices('/')
            .nth(segments)
            .map_or(&self.text, |(end, _)| &self.text[..end])
    }

    fn truncated(&self, segments: usize) -> Self {
        if self.depth <= segments {
            self.clone()
        } else {
            Self::new(self.prefix(segments).into(), segments)
        }
    }
}

fn is_plain(segment: &str) -> bool {
    !matches!(segment, "" | "." | "..")
}

/// Validation refuses such names first. Should one get here, it names nothing in Azure instead of
/// something else.
fn one_segment(name: &str) -> String {
    if is_plain(name) {
        name.replace('/', "\u{fffd}")
    } else {
        "\u{fffd}".into()
    }
}

impl FromStr for ResourceId {
    type Err = InvalidId;

    fn from_str(text: &str) -> Result<Self, InvalidId> {
        let segments: Vec<&str> = text.split('/').collect();
        let well_formed = match segments.as_slice() {
            ["", subscriptions, _, groups, _, rest @ ..] => {
                subscriptions.eq_ignore_ascii_case("subscriptions")
                    && groups.eq_ignore_ascii_case("resourceGroups")
                    && match rest {
                        [] => true,
                        [providers, _, _, _, children @ ..] => {
                            providers.eq_ignore_ascii_case("providers") && children.len() % 2 == 0
                        }
                        _ => false,
                    }
            }
            _ => false,
        };
        if well_formed && segments.iter().skip(1).all(|segment| is_plain(segment)) {
            Ok(Self::new(text.into(), segments.len() - 1))
        } else {
            Err(InvalidId(text.into()))
        }
    }
}

impl PartialEq for ResourceId {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Eq for ResourceId {}

impl PartialOrd for ResourceId {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for ResourceId {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key.cmp(&other.key)
    }
}

impl hash::Hash for ResourceId {
    fn hash<H: hash::Hasher>(&self, state: &mut H) {
        self.key.hash(state);
    }
}

impl fmt::Display for ResourceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl fmt::Debug for ResourceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Whether it has the form of a subscription's ID.
pub fn is_guid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text.chars().all(|c| c == '-' || c.is_ascii_hexdigit())
}

/// What the OpenShift installer writes for an ID that it does not know.
pub const PLACEHOLDER: &str = "UNKNOWN";

pub const PLACEHOLDER_ADVICE: &str = "UNKNOWN is the OpenShift installer's placeholder, not an \
    Azure ID. Remove the id: aznet finds an existing resource by its name. To forbid creating it, \
    give its full ID";

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_parts_of_a_child_id_are_found_in_any_case() {
        let id: ResourceId =
            "/subscriptions/s/resourcegroups/RG/providers/Microsoft.Network/virtualNetworks/V/subnets/a"
                .parse()
                .unwrap();
        let vnet = ResourceId::of_group("s", "rg").network("virtualNetworks", "v");
        assert_eq!(id.parent(), Some(vnet.clone()));
        assert_eq!(id.arm_type(), "microsoft.network/virtualnetworks/subnets");
        assert_eq!(id.short(), "RG/V/a");
        assert!(id.within(&vnet) && !vnet.network("virtualNetworks", "v2").within(&vnet));
    }

    proptest! {
        #[test]
        fn no_name_changes_the_shape_of_an_id(group in "[./a-cİ%?#]{0,4}", name in "[./a-cİ%?#]{0,4}|\\PC*") {
            let id = ResourceId::of_group("s", &group).network("routeTables", &name);
            prop_assert_eq!([id.segments().count(), id.depth], [8, 8]);
            prop_assert_eq!(id.arm_type(), "microsoft.network/routetables");
            prop_assert_eq!(id.as_str().parse::<ResourceId>().unwrap(), id);
        }

        #[test]
        fn whatever_parses_lies_in_its_group(tail in "(/(providers|\\.\\.|x|İ|)){0,9}") {
            if let Ok(id) = format!("/subscriptions/s/resourceGroups/g{tail}").parse::<ResourceId>() {
                prop_assert!(id.within(&id.top_level()) && id.top_level().within(&id.group()));
                prop_assert!(!id.as_str().contains(".."));
                for id in [id.group(), id.top_level(), id.child("x", "y"), id] {
                    prop_assert_eq!(id.depth, id.segments().count());
                }
            }
        }
    }
}
