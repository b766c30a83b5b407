//! The protocol clients. They know nothing of scenarios, and all that they return is free of keys.

pub mod a2a;
mod card;
pub mod chat;
pub mod http;
pub mod keys;
pub mod mcp;
mod retry;
