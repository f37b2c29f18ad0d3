//! Writes what a journal has of every step: its `Finished` record, and its line in the directory.
//!
//! The encoding is postcard's, and postcard reads it back. Writing it directly takes a fraction of the time, and needs
//! no copy of a step to mask its counters.

use runnel_engine::{
    Directory, Execution, Input, InputSlot, JobId, Micros, OutputKey, Recorded, Source, Tally, ValueRef,
};
use serde::Serialize;
use serde_json::Value;

/// The counters of the previous step in a chunk. A step's own are near them, so only the bits that differ are stored,
/// which take a byte however long the run has gone on.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Steps {
    job: JobId,
    number: u32,
    started: Micros,
}

impl Steps {
    /// A number that stands alone below is the position of an enum's variant.
    pub fn write(&mut self, execution: &Execution, result: &Recorded, to: &mut Vec<u8>) -> postcard::Result<()> {
        let Execution { job, node, number, ref stamp, started, duration, retries, ref inputs, ref log, reused, stops } =
            *execution;
        numbers(to, &[1, job ^ self.job, node as u64, (number ^ self.number).into(), stamp.len() as u64]);
        // In a single loop, a step's round is its number.
        let round_mask = if stamp.len() == 1 { number } else { 0 };
        for entry in stamp {
            numbers(to, &[entry.head as u64, (entry.round ^ round_mask).into()]);
        }
        numbers(to, &[started ^ self.started, duration, retries.into(), inputs.len() as u64]);
        *self = Self { job, number, started };

        for input in inputs {
            match *input {
                Input { slot: InputSlot::Parameter(slot), source: Source::Wire { edge, job: from } } => {
                    numbers(to, &[0, slot as u64, 0, edge as u64, from ^ job]);
                }
                Input { slot, source: Source::Wire { edge, job: from } } => {
                    derived(to, &Input { slot, source: Source::Wire { edge, job: from ^ job } })?;
                }
                _ => derived(to, input)?,
            }
        }
        let (Recorded::Completed(outputs), []) = (result, &log[..]) else {
            return derived(to, &(log, reused, stops, result));
        };
        numbers(to, &[0, reused.into(), stops.into(), 0, outputs.len() as u64]);
        for output in outputs {
            match output {
                (OutputKey::Slot(slot), ValueRef::Value(value)) => {
                    numbers(to, &[0, *slot as u64, 0]);
                    json(to, &value.0)?;
                }
                (OutputKey::Slot(slot), ValueRef::Input(place)) => numbers(to, &[0, *slot as u64, 1, *place as u64]),
                _ => derived(to, output)?,
            }
        }
        Ok(())
    }

    /// Gives a step that postcard has read its counters back.
    pub fn unmask(&mut self, execution: &mut Execution) {
        execution.job ^= self.job;
        execution.number ^= self.number;
        execution.started ^= self.started;
        *self = Self { job: execution.job, number: execution.number, started: execution.started };
        if let [only] = &mut execution.stamp[..] {
            only.round ^= self.number;
        }
        for input in &mut execution.inputs {
            if let Source::Wire { job, .. } = &mut input.source {
                *job ^= self.job;
            }
        }
    }
}

pub(super) fn directory(directory: &Directory) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(directory.tallies().len() * 10);
    long_numbers(&mut bytes, &[directory.tallies().len() as u64]);
    for &(node, Tally { state, executions, duration, last_completed }) in directory.tallies() {
        let line = [
            node as u64,
            state as u64,
            executions.into(),
            duration,
            last_completed.is_some().into(),
            last_completed.unwrap_or(0),
        ];
        long_numbers(&mut bytes, &line[..line.len() - usize::from(last_completed.is_none())]);
    }
    bytes
}

/// Seven bits to a byte, the lowest first.
#[inline(always)]
fn numbers<const N: usize>(to: &mut Vec<u8>, numbers: &[u64; N]) {
    if numbers.iter().fold(0, |bits, number| bits | number) < 0x80 {
        to.extend_from_slice(&numbers.map(|number| number as u8));
    } else {
        long_numbers(to, numbers);
    }
}

#[inline(never)]
fn long_numbers(to: &mut Vec<u8>, numbers: &[u64]) {
    for mut number in numbers.iter().copied() {
        while number >= 0x80 {
            to.push(number as u8 | 0x80);
            number >>= 7;
        }
        to.push(number as u8);
    }
}

/// Its text, after the length of that, which is not known until the text is written.
fn json(to: &mut Vec<u8>, value: &Value) -> postcard::Result<()> {
    let start = to.len();
    to.push(0);
    serde_json::to_writer(&mut *to, value).map_err(|_| postcard::Error::SerdeSerCustom)?;
    match to.len() - start - 1 {
        short @ ..0x80 => to[start] = short as u8,
        long => {
            let mut length = Vec::new();
            long_numbers(&mut length, &[long as u64]);
            to.splice(start..=start, length);
        }
    }
    Ok(())
}

#[inline(never)]
fn derived(to: &mut Vec<u8>, part: &impl Serialize) -> postcard::Result<()> {
    postcard::to_io(part, to).map(drop)
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use runnel_engine::{Fault, Json, Record, Round};
    use runnel_model::LogLevel;
    use serde_json::json;

    use super::*;
    use crate::runs::Chunk;

    /// Of any width, since each takes its own count of bytes.
    fn number(rng: &mut Rng) -> u64 {
        rng.u64(..) >> rng.u32(..64)
    }

    fn some<T>(rng: &mut Rng, mut make: impl FnMut(&mut Rng) -> T) -> Vec<T> {
        (0..rng.usize(..3)).map(|_| make(rng)).collect()
    }

    fn record(rng: &mut Rng) -> Record {
        let input = |rng: &mut Rng| Input {
            slot: [InputSlot::Parameter(rng.usize(..300)), InputSlot::Bundle, InputSlot::Escalation][rng.usize(..3)],
            source: match rng.bool() {
                true => Source::Wire { edge: rng.usize(..300), job: number(rng) },
                false => Source::Launch { port: "in".into() },
            },
        };
        let output = |rng: &mut Rng| {
            let key = if rng.bool() { OutputKey::Slot(rng.usize(..300)) } else { OutputKey::Named("extra".into()) };
            // Texts on both sides of each length that needs one more byte.
            let text = "x".repeat([0, 120, 16_376][rng.usize(..3)] + rng.usize(..12));
            let value = match rng.u8(..4) {
                0 => ValueRef::Input(rng.usize(..300)),
                1 => ValueRef::Setting(rng.usize(..300)),
                2 => ValueRef::Value(Json(json!(text).into())),
                _ => ValueRef::Value(Json(json!({"é": [number(rng), null]}).into())),
            };
            (key, value)
        };
        let execution = Execution {
            job: number(rng),
            node: rng.usize(..300),
            number: number(rng) as u32,
            stamp: some(rng, |rng| Round { head: rng.usize(..300), round: number(rng) as u32 }),
            started: number(rng),
            duration: number(rng) >> 8,
            retries: rng.u32(..200),
            inputs: some(rng, input),
            log: some(rng, |_| (LogLevel::Notice, "said".to_owned())),
            reused: rng.bool(),
            stops: rng.bool(),
        };
        let fault = Fault { code: "E".to_owned(), message: "boom".to_owned(), retryable: rng.bool(), details: None };
        match rng.u8(..8) {
            0 => Record::Started { execution, repeatable: rng.bool() },
            1 => Record::Finished(execution, Recorded::Failed { fault, routed: rng.bool() }),
            _ => Record::Finished(execution, Recorded::Completed(some(rng, output))),
        }
    }

    #[test]
    fn postcard_reads_back_what_was_written() {
        for seed in 0..100 {
            let (mut rng, mut chunk) = (Rng::with_seed(seed), Chunk::default());
            let records: Vec<_> = (0..20).map(|_| record(&mut rng)).collect();
            records.iter().for_each(|record| chunk.push(record));
            assert!(Chunk::decode(chunk.bytes().unwrap()).unwrap() == records, "seed {seed}");
            assert_eq!(directory(chunk.directory()), postcard::to_stdvec(chunk.directory()).unwrap(), "seed {seed}");
        }
    }
}
