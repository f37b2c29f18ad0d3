use runnel_engine::{Directory, Execution, JobId, Record, Recorded};

use super::encoding::Steps;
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
    steps: Steps,
    /// A record could not be encoded, so the chunk cannot be stored.
    fault: Option<postcard::Error>,
}

impl Chunk {
    pub fn push(&mut self, record: &Record) {
        if let Record::Finished(execution, result) = record {
            return self.push_finished(execution, result);
        }
        self.records += 1;
        self.directory.add(record);
        if let Err(fault) = postcard::to_io(record, &mut self.bytes) {
            self.fault = Some(fault);
        }
    }

    /// As `push`, for the parts of a `Finished` record.
    #[inline]
    pub fn push_finished(&mut self, execution: &Execution, result: &Recorded) {
        self.records += 1;
        self.directory.add_finished(execution, result);
        let (first, last) = self.jobs.unwrap_or((execution.job, execution.job));
        self.jobs = Some((first.min(execution.job), last.max(execution.job)));
        if let Err(fault) = self.steps.write(execution, result, &mut self.bytes) {
            self.fault = Some(fault);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.records == 0
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.records >= MOST_RECORDS || self.bytes.len() >= MOST_BYTES
    }

    pub fn directory(&self) -> &Directory {
        &self.directory
    }

    pub(super) fn bytes(&self) -> Result<&[u8], Error> {
        self.fault.as_ref().map_or(Ok(&self.bytes), |fault| Err(Error::journal(fault)))
    }

    pub(super) fn jobs(&self) -> Option<(JobId, JobId)> {
        self.jobs
    }

    pub(super) fn decode(mut bytes: &[u8]) -> Result<Vec<Record>, Error> {
        let (mut records, mut steps) = (Vec::new(), Steps::default());
        while !bytes.is_empty() {
            let (mut record, rest) = postcard::take_from_bytes(bytes).map_err(Error::journal)?;
            if let Record::Finished(execution, _) = &mut record {
                steps.unmask(execution);
            }
            records.push(record);
            bytes = rest;
        }
        Ok(records)
    }
}
