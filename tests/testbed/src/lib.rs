//! Real servers, a simulator and a fault proxy for the provider's tests.

pub mod wire;
