//! An answer can be as large as the workflow that it tells of. One that is too large for a message goes in parts,
//! which `ui/src/backend` puts together again.

use std::collections::VecDeque;
use std::marker::PhantomData;
use std::sync::{Mutex, PoisonError};

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use specta::Type;

use super::{Answer, Refusal, State};

/// A part is JSON inside a JSON string, which at worst doubles it, and no message may exceed 1 MB.
const PART_BYTES: usize = 480_000;
/// A webview that reloads leaves its parcels unfetched.
const MOST_WAITING: usize = 16;

/// To the UI's code it is a `T`.
#[derive(Serialize)]
#[serde(transparent)]
pub struct Parcel<T>(Box<RawValue>, #[serde(skip)] PhantomData<T>);

impl<T: Type> Type for Parcel<T> {
    fn definition(types: &mut specta::Types) -> specta::datatype::DataType {
        T::definition(types)
    }
}

#[derive(Default)]
pub struct Parcels(Mutex<Waiting>);

#[derive(Default)]
struct Waiting {
    last_number: u32,
    rests: VecDeque<(u32, String)>,
}

impl Parcels {
    pub fn pack<T: Serialize>(&self, answer: &T) -> Answer<Parcel<T>> {
        let mut json = to_raw_value(answer).map_err(Refusal::internal)?;
        if json.get().len() > 2 * PART_BYTES {
            let mut waiting = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            waiting.last_number += 1;
            let number = waiting.last_number;
            waiting.rests.push_front((number, json.get().to_owned()));
            waiting.rests.truncate(MOST_WAITING);
            json = to_raw_value(&serde_json::json!({"$parcel": number})).map_err(Refusal::internal)?;
        }
        Ok(Parcel(json, PhantomData))
    }

    fn next_part(&self, number: u32) -> Option<String> {
        let mut waiting = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let at = waiting.rests.iter().position(|(known, _)| *known == number)?;
        let rest = &mut waiting.rests[at].1;
        let end = (0..=PART_BYTES.min(rest.len())).rfind(|end| rest.is_char_boundary(*end))?;
        let part = rest.drain(..end).collect();
        if rest.is_empty() {
            waiting.rests.remove(at);
        }
        Some(part)
    }
}

/// `None` after the last.
#[tauri::command]
#[specta::specta]
pub async fn next_part(backend: State<'_>, parcel: u32) -> Answer<Option<String>> {
    Ok(backend.parcels.next_part(parcel))
}
