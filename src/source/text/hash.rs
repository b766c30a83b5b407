//! A short hash for files and reports, which is the same in every release.

use ring::digest::{Context, SHA256};

/// The first 64 bits of the SHA-256 of these texts together, in hexadecimal.
pub(crate) fn short_hash(texts: &[&str]) -> String {
    let mut hash = Context::new(&SHA256);
    texts.iter().for_each(|text| hash.update(text.as_bytes()));
    let digest = hash.finish();
    let bytes = digest.as_ref().iter().take(8);
    bytes.map(|byte| format!("{byte:02x}")).collect()
}
