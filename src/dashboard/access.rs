//! Decides which requests may read what.
//!
//! The secret token in the dashboard's address gives access to everything. Content that `runner`
//! did not write, such as a judge's picture, can read its own address, so that address never has
//! the token. Instead each asset, and each visualiser's folder, has a key for it alone. A key is a
//! hash of the token and of the thing's name, so it does not reveal the token.

use crate::base::{Digest, Error};

pub(super) struct Keys {
    token: Digest,
}

impl Keys {
    pub(super) fn new() -> Result<Self, Error> {
        let mut random = [0; 32];
        getrandom::fill(&mut random)
            .map_err(|cause| Error::cannot_start(format_args!("no random token: {cause}")))?;
        Ok(Self { token: Digest::of([&random[..]]) })
    }

    pub(super) fn token(&self) -> String {
        self.token.to_string()
    }

    pub(super) fn is_token(&self, text: &str) -> bool {
        are_equal(text, &self.token())
    }

    /// The key to one thing on a route.
    pub(super) fn key(&self, route: &str, thing: &str) -> String {
        Digest::of([&*self.token(), route, thing].map(str::as_bytes)).to_string()
    }

    pub(super) fn opens(&self, key: &str, route: &str, thing: &str) -> bool {
        are_equal(key, &self.key(route, thing))
    }
}

/// BLAKE3's hashes are compared in constant time.
fn are_equal(one: &str, other: &str) -> bool {
    blake3::hash(one.as_bytes()) == blake3::hash(other.as_bytes())
}

/// Whether a `Host` header names this machine. Another name means that some site has pointed its
/// own name at loopback. Any port will do, since a tunnel may change it.
pub(super) fn is_loopback(host: &str) -> bool {
    let is_port = |port: &str| port.bytes().all(|byte| byte.is_ascii_digit());
    let name = host.rsplit_once(':').filter(|(_, port)| is_port(port)).map_or(host, |it| it.0);
    ["127.0.0.1", "localhost", "[::1]"].iter().any(|own| own.eq_ignore_ascii_case(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_names_of_loopback_are_taken() {
        for host in ["127.0.0.1:80", "LocalHost", "localhost:9000", "[::1]", "[::1]:80"] {
            assert!(is_loopback(host), "{host}");
        }
        for host in ["", "example.test", "localhost.example.test", "127.0.0.1:80; x", "0.0.0.0:80"]
        {
            assert!(!is_loopback(host), "{host}");
        }
    }

    #[test]
    fn a_key_opens_one_thing_of_one_dashboard() {
        let (keys, others) = (Keys::new().unwrap(), Keys::new().unwrap());
        let key = keys.key("asset", "a");
        assert!(keys.opens(&key, "asset", "a") && keys.is_token(&keys.token()));
        assert!(!keys.opens(&key, "asset", "b") && !keys.opens(&key, "visualiser", "a"));
        assert!(!keys.is_token(&key) && !others.opens(&key, "asset", "a"));
    }
}
