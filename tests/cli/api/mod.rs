//! Hosted models' clients.

mod gateways;
mod hosted;
mod keys_and_caps;
mod litellm;
mod responses;
mod transport;
mod vendor_types;
