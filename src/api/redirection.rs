//! The variables that send an agent's requests to us.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::process::Command;

use super::routing::Routing;
use super::vendors::VENDORS;

/// Where a program on this machine reaches a server that is bound to `address`.
pub fn origin(mut address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        address.set_ip(IpAddr::V4(Ipv4Addr::LOCALHOST));
    }
    format!("http://{address}")
}

pub fn base_url(origin: &str) -> String {
    format!("{origin}/v1")
}

pub fn send_to_stand_in(command: &mut Command, origin: &str) {
    for (name, path) in VENDORS.iter().flat_map(|vendor| vendor.addresses) {
        command.env(name, format!("{origin}{path}"));
    }
    bypass_proxies(command);
}

pub fn send_to_forwarder(command: &mut Command, origin: &str, routing: &Routing) {
    for (name, path) in &routing.addresses {
        command.env(name, format!("{origin}{path}"));
    }
    bypass_proxies(command);
}

fn bypass_proxies(command: &mut Command) {
    let names = ["no_proxy", "NO_PROXY"];
    let given = names.iter().find_map(|name| std::env::var(name).ok());
    let hosts = match given.as_deref() {
        Some("*") => return,
        None | Some("") => "127.0.0.1,localhost".to_owned(),
        Some(hosts) => format!("{hosts},127.0.0.1,localhost"),
    };
    command.envs(names.map(|name| (name, &hosts)));
}
