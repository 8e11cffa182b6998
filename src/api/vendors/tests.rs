use super::*;
use crate::api::variables::Variable;

#[test]
fn only_a_vendors_own_hosts_over_https_are_its_own() {
    for (vendor, server, is_own) in [
        (openai::VENDOR, "https://api.openai.com:443/v1", true),
        (openai::VENDOR, "https://eu.api.openai.com/v1", true),
        (azure::VENDOR, "https://ours.openai.azure.com", true),
        (openai::VENDOR, "http://api.openai.com/v1", false),
        (openai::VENDOR, "https://api.openai.com:8443", false),
        (openai::VENDOR, "https://api.openai.com.example", false),
        (openai::VENDOR, "https://api.openai.com@example", false),
        (openai::VENDOR, "https://openrouter.ai/api/v1", false),
        (openrouter::VENDOR, "https://myopenrouter.ai", false),
        (
            bedrock::VENDOR,
            "https://bedrock-runtime.us-east-1.amazonaws.com",
            true,
        ),
        // A bucket, which is not the vendor's.
        (
            bedrock::VENDOR,
            "https://bedrock-runtime.s3.amazonaws.com",
            false,
        ),
    ] {
        let url = server.parse().unwrap();
        assert_eq!(vendor.is_at_home(&url, &[]), is_own, "{server}");
    }
}

#[test]
fn any_of_a_vendors_variables_names_its_home_by_scheme_host_and_port() {
    for (name, server, is_home) in [
        ("OPENAI_BASE_URL", "http://localhost:4000/other", true),
        ("OPENAI_API_BASE", "http://127.0.0.1:4000", true),
        ("OPENAI_BASE_URL", "http://localhost:4001", false),
        ("OPENAI_BASE_URL", "https://localhost:4000", false),
        ("OPENAI_BASE_URL", "http://localhost.example:4000", false),
        ("ANTHROPIC_BASE_URL", "http://localhost:4000", false),
    ] {
        let set = [Variable {
            name: name.into(),
            value: "http://localhost:4000/v1".into(),
        }];
        let found = openai::VENDOR.is_at_home(&server.parse().unwrap(), &set);
        assert_eq!(found, is_home, "{name} and {server}");
    }
}

#[test]
fn each_vendor_has_a_variable_and_is_at_home_at_its_own_address() {
    for vendor in VENDORS {
        assert!(!vendor.addresses.is_empty(), "{vendor} needs `addresses`");
    }
    for (vendor, client) in hosted() {
        assert!(!vendor.keys.is_empty(), "{vendor} needs `keys`");
        let is_home = |address: &str| vendor.is_at_home(&address.parse().unwrap(), &[]);
        assert!(client.address.is_none_or(is_home), "{vendor} needs `hosts`");
    }
}
