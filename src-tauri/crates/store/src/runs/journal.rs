use std::collections::HashMap;

use runnel_engine::{Directory, JobId, Record};
use rusqlite::{Connection, params};

use super::Chunk;
use crate::Error;

const CACHED_CHUNKS: usize = 64;

/// Reads one run's journal. It loads the directories, and only those chunks that a question needs.
pub struct Journal<'c> {
    connection: &'c Connection,
    run_id: String,
    chunks: Vec<Listed>,
    decoded: HashMap<usize, Vec<Record>>,
}

struct Listed {
    jobs: Option<(i64, i64)>,
    directory: Directory,
}

impl<'c> Journal<'c> {
    pub fn open(connection: &'c Connection, run_id: &str) -> Result<Self, Error> {
        let mut query = connection.prepare_cached(
            "SELECT first_job, last_job, directory FROM journal_chunks JOIN runs ON run = number WHERE id = ? ORDER BY sequence",
        )?;
        let listed = |row: &rusqlite::Row<'_>| -> Result<Listed, Error> {
            let directory =
                postcard::from_bytes(row.get_ref(2)?.as_blob().map_err(Error::journal)?).map_err(Error::journal)?;
            Ok(Listed { jobs: row.get::<_, Option<i64>>(0)?.zip(row.get(1)?), directory })
        };
        let chunks = query.query_and_then([run_id], listed)?.collect::<Result<_, _>>()?;
        Ok(Self { connection, run_id: run_id.to_owned(), chunks, decoded: HashMap::new() })
    }

    /// Of the whole run.
    pub fn directory(&self) -> Directory {
        let mut whole = Directory::default();
        self.chunks.iter().for_each(|chunk| whole.append(&chunk.directory));
        whole
    }

    /// The `Finished` record of a job.
    pub fn finished(&mut self, job: JobId) -> Result<Option<Record>, Error> {
        let holds = |chunk: &Listed| chunk.jobs.is_some_and(|(first, last)| (first..=last).contains(&(job as i64)));
        let candidates: Vec<_> = (0..self.chunks.len()).filter(|sequence| holds(&self.chunks[*sequence])).collect();
        self.search(candidates, |record| matches!(record, Record::Finished(execution, _) if execution.job == job))
    }

    /// The `Finished` record of a node's n-th execution.
    pub fn execution(&mut self, node: usize, number: u32) -> Result<Option<Record>, Error> {
        let mut before = 0;
        let sequence = self.chunks.iter().position(|chunk| {
            before += chunk.directory.get(node).map_or(0, |tally| tally.executions);
            before > number
        });
        self.search(sequence, |record| matches!(record, Record::Finished(execution, _) if (execution.node, execution.number) == (node, number)))
    }

    /// The newest record about a node, answers aside.
    pub fn newest(&mut self, node: usize) -> Result<Option<Record>, Error> {
        let sequence: Vec<_> = (0..self.chunks.len())
            .rev()
            .filter(|sequence| self.chunks[*sequence].directory.get(node).is_some())
            .take(2)
            .collect();
        self.search(sequence, |record| match record {
            Record::Started { execution, .. } | Record::Finished(execution, _) | Record::Waiting(execution, _) => {
                execution.node == node
            }
            Record::Skipped { node: skipped, .. } => *skipped == node,
            Record::Ended(_) | Record::Answered { .. } => false,
        })
    }

    fn search(
        &mut self,
        chunks: impl IntoIterator<Item = usize>,
        wanted: impl Fn(&Record) -> bool,
    ) -> Result<Option<Record>, Error> {
        for sequence in chunks {
            if let Some(record) = self.records(sequence)?.iter().rfind(|record| wanted(record)) {
                return Ok(Some(record.clone()));
            }
        }
        Ok(None)
    }

    fn records(&mut self, sequence: usize) -> Result<&[Record], Error> {
        if !self.decoded.contains_key(&sequence) {
            if self.decoded.len() >= CACHED_CHUNKS {
                self.decoded.clear();
            }
            let mut query = self.connection.prepare_cached(
                "SELECT records, checksum FROM journal_chunks JOIN runs ON run = number WHERE id = ? AND sequence = ?",
            )?;
            self.decoded
                .insert(sequence, query.query_row(params![self.run_id, sequence as i64], |row| Ok(decode(row)))??);
        }
        Ok(&self.decoded[&sequence])
    }
}

/// Where it lies, since a chunk can hold a value of many megabytes.
fn decode(row: &rusqlite::Row<'_>) -> Result<Vec<Record>, Error> {
    let bytes = row.get_ref(0)?.as_blob().map_err(Error::journal)?;
    match row.get::<_, Option<u32>>(1)? {
        Some(checksum) if checksum != crc32fast::hash(bytes) => {
            Err(Error::journal("a part of it has changed on the disk"))
        }
        _ => Chunk::decode(bytes),
    }
}

/// Hands over every record in order, a chunk in memory at a time. Gives the run's directory and its count of chunks.
pub fn fold<E: From<Error>>(
    connection: &Connection,
    run_id: &str,
    mut visit: impl FnMut(&Record) -> Result<(), E>,
) -> Result<(Directory, u32), E> {
    let query = connection.prepare_cached(
        "SELECT records, checksum FROM journal_chunks JOIN runs ON run = number WHERE id = ? ORDER BY sequence",
    );
    let (mut query, mut directory, mut count) = (query.map_err(Error::from)?, Directory::default(), 0);
    for records in query.query_and_then([run_id], decode).map_err(Error::from)? {
        for record in records? {
            directory.add(&record);
            visit(&record)?;
        }
        count += 1;
    }
    Ok((directory, count))
}
