//! What the commands share that stay until they are told to end.

use std::time::Duration;

use runnel_service::Service;

use crate::output;

/// How long effects that cannot be repeated are given to finish. A service manager often allows ten seconds in all.
const PATIENCE: Duration = Duration::from_secs(6);

/// Leaves every run resumable. `close` shuts the door on new ones.
pub fn wind_down(service: &Service, close: impl FnOnce()) {
    service.start_no_more_jobs();
    close();
    if !service.wait_for_effects(PATIENCE) {
        output::aside("An effect was still under way. Its run will ask about it when it goes on.");
    }
}

#[cfg(unix)]
pub fn told_to_end(service: &Service) -> impl Future<Output = ()> + use<> {
    use tokio::signal::unix::{SignalKind, signal};
    let signals = service.block_on(async { [SignalKind::terminate(), SignalKind::interrupt()].map(signal) });
    async move {
        match signals {
            [Ok(mut terminate), Ok(mut interrupt)] => {
                tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
            }
            // The signal then ends the process itself, which a run also survives.
            _ => std::future::pending().await,
        }
    }
}

#[cfg(not(unix))]
pub fn told_to_end(_: &Service) -> impl Future<Output = ()> + use<> {
    async {
        if tokio::signal::ctrl_c().await.is_err() {
            std::future::pending().await
        }
    }
}

/// Each unfinished run holds a lock file open, and the usual limit is 1,024 files, or 256 on macOS.
pub fn allow_many_open_files() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
        // macOS refuses more than 10,240.
        let wanted = [65_536, 10_240].map(|wanted| wanted.min(maximum.unwrap_or(u64::MAX)));
        let mut higher = wanted.into_iter().filter(|wanted| current.is_some_and(|current| current < *wanted));
        let _ = higher.any(|wanted| setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), maximum }).is_ok());
    }
}
