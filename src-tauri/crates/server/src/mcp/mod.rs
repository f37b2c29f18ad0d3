//! An MCP server on standard input and output. This file has the protocol; `toolbox` has what is offered.

mod fixed;
mod intake;
mod own_tools;
mod toolbox;
mod workrail_tools;

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CancelledNotificationParam, CustomRequest, CustomResult, ErrorCode,
    Implementation, ListToolsResult, PaginatedRequestParams, RequestId, ServerCapabilities, ServerConfig,
    SubscriptionFilter,
};
use rmcp::service::{NotificationContext, RequestContext, ServerInitializeError, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use runnel_service::Service;
use runnel_service::tools::Folder;
use toolbox::Toolbox;

/// Less than the minute after which most clients give a call up.
pub const DEFAULT_WAIT_SECONDS: u64 = 45;
/// How soon a client hears that the tools have changed.
const LOOK_AGAIN: Duration = Duration::from_secs(1);

const INSTRUCTIONS: &str = "Each of the user's workflows is a tool, and calling it starts a run. A run may wait for the \
    user to answer a question, approve a step or give a grant. Only the user can do that, in Runnel. Then tell the user, \
    and look the run up later with runnel_get_run: calling the workflow again would start a second run.";

pub struct Options {
    pub folder: Option<Folder>,
    /// How long a call waits for its run.
    pub patience: Duration,
    /// Is told of each workflow that cannot be offered.
    pub log: fn(&str),
}

#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    #[error("The MCP client was not understood: {0}.")]
    Handshake(String),
    #[error("A thread cannot be started: {0}.")]
    Thread(std::io::Error),
    #[error(transparent)]
    Service(#[from] runnel_service::Error),
}

/// Returns when the client has gone, or `told_to_end`. The runs that it started are the service's, and go on.
pub fn serve(service: Arc<Service>, options: Options, told_to_end: impl Future<Output = ()>) -> Result<(), ServeError> {
    let handler = Handler { toolbox: Arc::new(Toolbox::open(service, options)?), calls: Mutex::default() };
    let mut tokio = tokio::runtime::Builder::new_current_thread();
    let tokio =
        tokio.enable_all().thread_stack_size(runnel_service::STACK_BYTES).build().map_err(ServeError::Thread)?;
    let serving = async {
        match handler.serve((intake::standard_input(), tokio::io::stdout())).await {
            Ok(running) => _ = running.waiting().await,
            Err(ServerInitializeError::ConnectionClosed(_)) => {}
            Err(error) => return Err(ServeError::Handshake(error.to_string())),
        }
        Ok(())
    };
    let served = tokio.block_on(async {
        tokio::select! { served = serving => served, () = told_to_end => Ok(()) }
    });
    tokio.shutdown_background();
    served
}

struct Handler {
    toolbox: Arc<Toolbox>,
    /// For each call under way, whether the client has taken it back. The library's own token does not tell that from
    /// a client that has gone, whose runs must stay resumable.
    calls: Mutex<HashMap<RequestId, Arc<AtomicBool>>>,
}

impl Handler {
    fn calls(&self) -> MutexGuard<'_, HashMap<RequestId, Arc<AtomicBool>>> {
        self.calls.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The service blocks, so it is called on a thread of its own.
async fn with<T: Send + 'static>(
    toolbox: &Arc<Toolbox>,
    work: impl FnOnce(&Toolbox) -> T + Send + 'static,
) -> Result<T, ErrorData> {
    let toolbox = toolbox.clone();
    tokio::task::spawn_blocking(move || work(&toolbox)).await.map_err(internal)
}

fn internal(cause: impl ToString) -> ErrorData {
    ErrorData::internal_error(cause.to_string(), None)
}

async fn change_of_tools(toolbox: &Arc<Toolbox>) {
    while with(toolbox, Toolbox::has_changed).await != Ok(true) {
        tokio::time::sleep(LOOK_AGAIN).await;
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().enable_tool_list_changed().build())
            .with_server_info(Implementation::new("runnel", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(with(&self.toolbox, Toolbox::list).await?.map_err(internal)?))
    }

    async fn call_tool(
        &self,
        CallToolRequestParams { name, arguments, .. }: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let is_withdrawn = self.calls().entry(context.id.clone()).or_default().clone();
        let call = move |toolbox: &Toolbox| {
            toolbox.call(&name, arguments.unwrap_or_default(), &|| is_withdrawn.load(Ordering::Relaxed))
        };
        let result = with(&self.toolbox, call).await;
        self.calls().remove(&context.id);
        Ok(result??.into())
    }

    async fn on_custom_request(
        &self,
        request: CustomRequest,
        _: RequestContext<RoleServer>,
    ) -> Result<CustomResult, ErrorData> {
        Err(match &*request.method {
            intake::REFUSED => ErrorData::invalid_request(intake::refusal(), None),
            _ => ErrorData::new(ErrorCode::METHOD_NOT_FOUND, request.method, None),
        })
    }

    async fn on_cancelled(&self, cancelled: CancelledNotificationParam, _: NotificationContext<RoleServer>) {
        if let Some(is_withdrawn) = cancelled.request_id.and_then(|id| self.calls().remove(&id)) {
            is_withdrawn.store(true, Ordering::Relaxed);
        }
    }

    /// A client of a protocol before 2026-07-28 is told of changes unasked.
    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let toolbox = self.toolbox.clone();
        tokio::spawn(async move {
            loop {
                change_of_tools(&toolbox).await;
                let _ = context.peer.notify_tool_list_changed().await;
            }
        });
    }

    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(SubscriptionFilter::builder().tools_list_changed().build())
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        loop {
            tokio::select! {
                () = context.cancelled() => return Ok(()),
                () = change_of_tools(&self.toolbox) => {}
            }
            let _ = context.sink().notify_tool_list_changed().await;
        }
    }
}
