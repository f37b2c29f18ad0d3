use runnel_engine::{Directory, JobId, Record};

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
}

impl Chunk {
    pub fn push(&mut self, record: &Record) -> Result<(), Error> {
        self.bytes = postcard::to_extend(record, std::mem::take(&mut self.bytes)).map_err(Error::journal)?;
        self.records += 1;
        self.directory.add(record);
        if let Record::Finished(execution, _) = record {
            let (first, last) = self.jobs.unwrap_or((execution.job, execution.job));
            self.jobs = Some((first.min(execution.job), last.max(execution.job)));
        }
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
        let mut records = Vec::new();
        while !bytes.is_empty() {
            let (record, rest) = postcard::take_from_bytes(bytes).map_err(Error::journal)?;
            records.push(record);
            bytes = rest;
        }
        Ok(records)
    }
}
