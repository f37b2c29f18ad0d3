use runnel_engine::{Directory, Execution, JobId, Micros, Record, Source};

use crate::Error;

pub const JOURNAL_VERSION: u32 = 1;

const MOST_RECORDS: usize = 1000;
/// Reading one record decodes its whole chunk, so a large value closes the chunk that it lands in.
const MOST_BYTES: usize = 256 * 1024;

/// Records on their way to the journal, already encoded.
#[derive(Debug, Default)]
pub struct Chunk {
    bytes: Vec<u8>,
    records: usize,
    directory: Directory,
    jobs: Option<(JobId, JobId)>,
    previous: Counters,
}

impl Chunk {
    pub fn push(&mut self, mut record: Record) -> Result<(), Error> {
        self.records += 1;
        self.directory.add(&record);
        if let Record::Finished(execution, _) = &record {
            let (first, last) = self.jobs.unwrap_or((execution.job, execution.job));
            self.jobs = Some((first.min(execution.job), last.max(execution.job)));
        }
        if let Record::Finished(execution, _) = &mut record {
            let own = Counters::of(execution);
            own.mask_within(execution);
            std::mem::replace(&mut self.previous, own).mask(execution);
        }
        self.bytes = postcard::to_extend(&record, std::mem::take(&mut self.bytes)).map_err(Error::journal)?;
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.records == 0
    }

    pub fn is_full(&self) -> bool {
        self.records >= MOST_RECORDS || self.bytes.len() >= MOST_BYTES
    }

    pub fn directory(&self) -> &Directory {
        &self.directory
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(super) fn jobs(&self) -> Option<(JobId, JobId)> {
        self.jobs
    }

    pub(super) fn encoded_directory(&self) -> Result<Vec<u8>, Error> {
        postcard::to_stdvec(&self.directory).map_err(Error::journal)
    }

    pub fn decode(mut bytes: &[u8]) -> Result<Vec<Record>, Error> {
        let (mut records, mut previous) = (Vec::new(), Counters::default());
        while !bytes.is_empty() {
            let (mut record, rest) = postcard::take_from_bytes(bytes).map_err(Error::journal)?;
            if let Record::Finished(execution, _) = &mut record {
                previous.mask(execution);
                previous = Counters::of(execution);
                previous.mask_within(execution);
            }
            records.push(record);
            bytes = rest;
        }
        Ok(records)
    }
}

/// A step's counters are near those of the step before it. Only the bits that differ are stored, which take a byte
/// however long the run has gone on. Masking twice gives the counters back.
#[derive(Debug, Clone, Copy, Default)]
struct Counters {
    job: JobId,
    number: u32,
    started: Micros,
}

impl Counters {
    fn of(execution: &Execution) -> Self {
        Self { job: execution.job, number: execution.number, started: execution.started }
    }

    /// Against the previous step's.
    fn mask(self, execution: &mut Execution) {
        execution.job ^= self.job;
        execution.number ^= self.number;
        execution.started ^= self.started;
    }

    /// Against the step's own: its inputs come from recent jobs, and in a single loop its round is its number.
    fn mask_within(self, execution: &mut Execution) {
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
