//! Where secrets' values are: an environment variable, or else the system's keychain.

use keyring::{Entry, Error};

const SERVICE: &str = "runnel";
const VARIABLE_PREFIX: &str = "RUNNEL_SECRET_";

/// The keychain is missing, locked or broken. It holds the system's own reason.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("The system's keychain cannot be used ({0}).")]
pub struct KeychainError(String);

/// The environment variable that stands for a secret, and outranks the keychain.
pub fn variable(name: &str) -> String {
    format!("{VARIABLE_PREFIX}{}", name.to_uppercase().replace('-', "_"))
}

pub fn from_environment(name: &str) -> Option<String> {
    std::env::var(variable(name)).ok().filter(|value| !value.is_empty())
}

pub fn names_in_environment() -> impl Iterator<Item = String> {
    let names =
        std::env::vars_os().filter_map(|(name, _)| Some(name.to_str()?.strip_prefix(VARIABLE_PREFIX)?.to_owned()));
    names.filter(|name| from_environment(name).is_some())
}

/// May block while the user unlocks the keychain.
pub fn value(name: &str) -> Result<Option<String>, KeychainError> {
    from_environment(name).map_or_else(|| with_entry(name, Entry::get_password), |value| Ok(Some(value)))
}

pub fn store(name: &str, value: &str) -> Result<(), KeychainError> {
    with_entry(name, |entry| entry.set_password(value)).map(drop)
}

pub fn remove(name: &str) -> Result<(), KeychainError> {
    with_entry(name, Entry::delete_credential).map(drop)
}

pub fn check() -> Result<(), KeychainError> {
    Entry::store_status().as_ref().map(drop).map_err(|error| KeychainError(error.to_string()))
}

fn with_entry<T>(name: &str, work: impl FnOnce(&Entry) -> keyring::Result<T>) -> Result<Option<T>, KeychainError> {
    check()?;
    match Entry::new(SERVICE, name).and_then(|entry| work(&entry)) {
        Ok(result) => Ok(Some(result)),
        Err(Error::NoEntry) => Ok(None),
        Err(error) => Err(KeychainError(error.to_string())),
    }
}
