//! The DNS private resolver's kinds as Azure has them.

use crate::model::{
    ArmApi, Children, Deletion, Field, Kind, Links, Marking, Omitted, Recording, Removal, Same,
    Writing, json,
};

pub const INBOUND_ENDPOINTS: &str = "inboundEndpoints";
pub const OUTBOUND_ENDPOINTS: &str = "outboundEndpoints";
pub const RULES: &str = "forwardingRules";
pub const LINKS: &str = "virtualNetworkLinks";

pub const VNET: &str = "/properties/virtualNetwork/id";
pub const INBOUND_SUBNET: &str = "/properties/ipConfigurations/*/subnet/id";
pub const INBOUND_ADDRESS: &str = "/properties/ipConfigurations/*/privateIpAddress";
pub const OUTBOUND_SUBNET: &str = "/properties/subnet/id";
pub const ENDPOINTS_OF_RULESET: &str = "/properties/dnsResolverOutboundEndpoints/*/id";
pub const DOMAIN: &str = "/properties/domainName";

/// Stored formats, as on a DNS record.
pub const RULE_OWNER: &str = "/properties/metadata/aznetowner";
pub const RULE_HOME: &str = "/properties/metadata/aznethome";

const OF_RESOLVER: Kind = Kind {
    condition: "DNSResolverReady",
    api: ArmApi {
        version: "2022-07-01",
        is_optional: true,
        appears_late: true,
        ..Kind::NETWORK.api
    },
    writing: Writing {
        cost_of_replacing: Some("leave its queries unanswered for about five minutes"),
        ..Kind::NETWORK.writing
    },
    ..Kind::NETWORK
};

const CONTAINER: Deletion = Deletion {
    removal: Removal::Container,
    ..Kind::NETWORK.deletion
};

pub static KIND: Kind = Kind {
    noun: "DNS resolver",
    arm_type: "Microsoft.Network/dnsResolvers",
    fields: &[Field::Fixed { at: "/location" }, Field::Fixed { at: VNET }],
    links: Links {
        references: &[VNET],
        ..Kind::NETWORK.links
    },
    children: Children {
        listed: &[INBOUND_ENDPOINTS, OUTBOUND_ENDPOINTS],
        ..Kind::NETWORK.children
    },
    deletion: CONTAINER,
    ..OF_RESOLVER
};

pub static INBOUND: Kind = Kind {
    noun: "inbound DNS endpoint",
    arm_type: "Microsoft.Network/dnsResolvers/inboundEndpoints",
    links: Links {
        references: &[INBOUND_SUBNET],
        ..Kind::NETWORK.links
    },
    ..OF_RESOLVER
};

pub static OUTBOUND: Kind = Kind {
    noun: "outbound DNS endpoint",
    arm_type: "Microsoft.Network/dnsResolvers/outboundEndpoints",
    links: Links {
        references: &[OUTBOUND_SUBNET],
        ..Kind::NETWORK.links
    },
    ..OF_RESOLVER
};

pub static RULESET: Kind = Kind {
    noun: "DNS forwarding ruleset",
    arm_type: "Microsoft.Network/dnsForwardingRulesets",
    fields: &[
        Field::Fixed { at: "/location" },
        Field::kept("/properties/dnsResolverOutboundEndpoints"),
    ],
    links: Links {
        references: &[ENDPOINTS_OF_RULESET],
        ..Kind::NETWORK.links
    },
    children: Children {
        listed: &[RULES, LINKS],
        are_open_to_others: true,
        ..Kind::NETWORK.children
    },
    writing: Kind::NETWORK.writing,
    deletion: CONTAINER,
    ..OF_RESOLVER
};

pub static RULE: Kind = Kind {
    noun: "DNS forwarding rule",
    arm_type: "Microsoft.Network/dnsForwardingRulesets/forwardingRules",
    fields: &[
        Field::kept(RULE_OWNER),
        Field::kept(RULE_HOME),
        Field::Fixed { at: DOMAIN },
        Field::Setting {
            at: "/properties/targetDnsServers",
            same: Same::InOrder,
            omitted: Omitted::Keep,
        },
        Field::kept("/properties/forwardingRuleState"),
    ],
    recording: Recording {
        marking: Marking::Property {
            at: RULE_OWNER,
            home: RULE_HOME,
        },
        ..Kind::NETWORK.recording
    },
    writing: Writing {
        collides: |one, other| {
            json::text(one, DOMAIN).map(str::to_lowercase)
                == json::text(other, DOMAIN).map(str::to_lowercase)
        },
        ..Kind::NETWORK.writing
    },
    ..OF_RESOLVER
};

pub static LINK: Kind = Kind {
    noun: "DNS ruleset link",
    arm_type: "Microsoft.Network/dnsForwardingRulesets/virtualNetworkLinks",
    fields: &[Field::Fixed { at: VNET }],
    recording: Recording {
        marking: Marking::Ledger { proof: None },
        ..Kind::NETWORK.recording
    },
    links: Links {
        references: &[VNET],
        ..Kind::NETWORK.links
    },
    writing: Kind::NETWORK.writing,
    ..OF_RESOLVER
};
