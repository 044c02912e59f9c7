//! The language server: the protocol, the open documents, and a worker for proofs. What it answers comes from `ide`.

mod capabilities;
mod convert;
mod document;
mod overlay;
mod positions;
mod requests;
mod server;
mod solving;
mod transport;
mod uri;
mod worker;
mod workspace;

pub use server::serve;
