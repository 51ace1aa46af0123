//! Private DNS zones, links and records as Azure has them.

use crate::model::{ArmApi, Children, Deletion, Field, Kind, Links, Marking, Recording, Removal};

pub const REGISTERS: &str = "/properties/registrationEnabled";

pub const LINKS: &str = "virtualNetworkLinks";

pub const LINKED: &str = "/properties/virtualNetwork/id";

/// Stored formats, like the ledger.
pub const RECORD_OWNER: &str = "/properties/metadata/aznetowner";

pub const RECORD_HOME: &str = "/properties/metadata/aznethome";

/// On a private endpoint's record, the ID of another endpoint whose record it replaced.
pub const OVERWRITTEN: &str = "/properties/metadata/aznetoverwritten";

const PRIVATE_DNS: Kind = Kind {
    api: ArmApi {
        version: "2024-06-01",
        appears_late: true,
        ..Kind::NETWORK.api
    },
    recording: Recording {
        marking: Marking::Tags {
            limit: 15,
            refused_in_keys: " :()",
        },
        ..Kind::NETWORK.recording
    },
    ..Kind::NETWORK
};

pub static ZONE: Kind = Kind {
    noun: "private DNS zone",
    arm_type: "Microsoft.Network/privateDnsZones",
    condition: "PrivateDNSZoneReady",
    children: Children {
        listed: &[LINKS, "ALL"],
        counted: Some(("/properties/numberOfRecordSets", "ALL")),
        ..PRIVATE_DNS.children
    },
    deletion: Deletion {
        removal: Removal::Container,
        ..PRIVATE_DNS.deletion
    },
    ..PRIVATE_DNS
};

pub static LINK: Kind = Kind {
    noun: "private DNS link",
    arm_type: "Microsoft.Network/privateDnsZones/virtualNetworkLinks",
    condition: "PrivateDNSLinkReady",
    fields: &[Field::Fixed { at: LINKED }, Field::kept(REGISTERS)],
    api: ArmApi {
        locks_only_itself: true,
        ..PRIVATE_DNS.api
    },
    links: Links {
        references: &[LINKED],
        ..PRIVATE_DNS.links
    },
    ..PRIVATE_DNS
};

const RECORD: Kind = Kind {
    noun: "DNS record",
    condition: "PrivateDNSRecordReady",
    api: ArmApi {
        appears_late: false,
        ..PRIVATE_DNS.api
    },
    recording: Recording {
        marking: Marking::Property {
            at: RECORD_OWNER,
            home: RECORD_HOME,
        },
        ..PRIVATE_DNS.recording
    },
    ..PRIVATE_DNS
};

pub static A_RECORD: Kind = Kind {
    arm_type: "Microsoft.Network/privateDnsZones/A",
    fields: &[
        Field::kept(RECORD_OWNER),
        Field::kept(RECORD_HOME),
        Field::kept("/properties/ttl"),
        Field::kept("/properties/aRecords"),
        Field::kept(OVERWRITTEN),
    ],
    ..RECORD
};

pub static AAAA_RECORD: Kind = Kind {
    arm_type: "Microsoft.Network/privateDnsZones/AAAA",
    fields: &[
        Field::kept(RECORD_OWNER),
        Field::kept(RECORD_HOME),
        Field::kept("/properties/ttl"),
        Field::kept("/properties/aaaaRecords"),
    ],
    ..RECORD
};
