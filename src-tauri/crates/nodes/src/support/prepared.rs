use runnel_model::{NodeError, Params};

type Build<T> = fn(&Params) -> Result<T, NodeError>;

/// Something built from parameters, such as a parsed template: once if they are all fixed, else for each call.
pub struct Prepared<T> {
    ready: Option<Result<T, NodeError>>,
    build: Build<T>,
}

impl<T> Prepared<T> {
    /// `keys` are the parameters that `build` reads.
    pub fn new(fixed: &Params, keys: &[&str], build: Build<T>) -> Self {
        Self { ready: keys.iter().all(|key| fixed.find(key).is_some()).then(|| build(fixed)), build }
    }

    pub fn with<R>(&self, params: &Params, work: impl FnOnce(&T) -> Result<R, NodeError>) -> Result<R, NodeError> {
        match &self.ready {
            Some(ready) => work(ready.as_ref().map_err(NodeError::clone)?),
            None => work(&(self.build)(params)?),
        }
    }
}
