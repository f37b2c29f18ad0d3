//! The one door that every execution passes: parameters, the gate, grants, the processor, and then its outputs.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, PoisonError};

use futures_util::FutureExt;
use runnel_compiler::Plan;
use runnel_compiler::interface::InitialData;
use runnel_compiler::plan::ParameterLayout;
use runnel_connectors::http::{HttpClient, NetworkAccess};
use runnel_engine::{Event, Job, Outcome};
use runnel_model::{Effect, Grant, LogLevel, NodeError, Outputs, Params};
use runnel_nodes::{Executor, Host, Registry, RunInfo};

type Panic = Box<dyn Any + Send>;

pub(crate) struct Door {
    plan: Arc<Plan>,
    /// By node; `Err` where there is nothing to execute.
    executors: Vec<Result<Executor, NodeError>>,
    http: Arc<HttpClient>,
    grants: Vec<Grant>,
    info: RunInfo,
}

impl Door {
    /// Prepares each node once, so that its expressions are parsed once however often it runs.
    pub fn new(
        plan: Arc<Plan>,
        initial: &InitialData,
        registry: &Registry,
        http: Arc<HttpClient>,
        grants: Vec<Grant>,
        info: RunInfo,
    ) -> Self {
        let mut fed: Vec<Vec<_>> =
            plan.nodes.iter().map(|node| node.ports.iter().filter_map(|port| port.slot).collect()).collect();
        plan.edges.iter().for_each(|edge| fed[edge.target].extend(edge.loopback_slot));
        let prepare = |(index, mut fed): (usize, Vec<_>)| {
            let (node, id) = (&plan.nodes[index], &plan.type_of(index).processor);
            fed.extend(initial.of(&node.id).filter_map(|(port, _)| node.parameters.input_slot(port)));
            let missing =
                || NodeError::new(format!("The processor \"{id}\" is not available.")).with_code("PROCESSOR_MISSING");
            let processor = registry.get(id).ok_or_else(missing)?;
            catch_unwind(AssertUnwindSafe(|| processor.prepare(&node.parameters.fixed(&fed)))).map_err(crash)
        };
        let executors = fed.into_iter().enumerate().map(prepare).collect();
        Self { plan, executors, http, grants, info }
    }

    /// Cheap pure nodes run on the driver's own thread; a hop to another would cost more than their work.
    pub fn is_inline(&self, node: usize) -> bool {
        self.plan.type_of(node).effect != Effect::External && !matches!(self.executors[node], Ok(Executor::Async(_)))
    }

    pub fn run_inline(&self, job: &Job) -> Event {
        self.pass(job).now_or_never().unwrap_or_else(|| {
            let outcome = Outcome::Fatal(NodeError::new("A node that must not wait did."));
            Event::Finished { job: job.id, outcome, log: Vec::new() }
        })
    }

    pub async fn run(self: Arc<Self>, job: Job) -> Event {
        self.pass(&job).await
    }

    async fn pass(&self, job: &Job) -> Event {
        let node = &self.plan.nodes[job.node];
        let params = node.parameters.assemble(job.arrivals.iter().map(|arrival| (arrival.slot, &arrival.value)));
        let call = Call { door: self, node: job.node, params: &params, log: Mutex::default() };
        let outcome = match &self.executors[job.node] {
            Err(error) => Outcome::Fatal(error.clone()),
            // A panic fails this run, not the app (ERR-3).
            Ok(executor) => match AssertUnwindSafe(call.execute(executor)).catch_unwind().await {
                Ok(Ok(outputs)) => Outcome::Success(node.outputs.admit(outputs)),
                Ok(Err(error)) => Outcome::Error(error),
                Err(panic) => Outcome::Fatal(crash(panic)),
            },
        };
        Event::Finished { job: job.id, outcome, log: call.log.into_inner().unwrap_or_else(PoisonError::into_inner) }
    }
}

fn crash(panic: Panic) -> NodeError {
    let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    NodeError::new(format!("The node crashed: {}", cause.unwrap_or("no cause was given"))).with_code("NODE_CRASHED")
}

/// One execution, and the processor's view of the world during it.
struct Call<'a> {
    door: &'a Door,
    node: usize,
    params: &'a Params,
    log: Mutex<Vec<(LogLevel, String)>>,
}

impl Call<'_> {
    async fn execute(&self, executor: &Executor) -> Result<Outputs, NodeError> {
        let plan = &self.door.plan;
        ParameterLayout::check(self.params, &plan.type_of(self.node).parameters)?;
        // A gate fails closed: with no consent the node does not run (RT-GATE-1).
        if plan.nodes[self.node].needs_confirmation {
            let message =
                "This node must be approved before it runs, and Runnel has no way to ask for that. It was not run.";
            return Err(NodeError::new(message).with_code("CONFIRMATION_REQUIRED"));
        }
        match executor {
            Executor::Inline(run) => run(self.params, self),
            Executor::Async(run) => run(self.params, self).await,
        }
    }
}

impl Host for Call<'_> {
    fn http(&self) -> &HttpClient {
        &self.door.http
    }

    /// The node's own setting opens nothing without a grant, since it may have arrived in a file (NET-3).
    fn network_access(&self) -> NetworkAccess {
        let mut access = NetworkAccess::default();
        for grant in &self.door.grants {
            match grant {
                Grant::Net { host, port } => access.hosts.push((host.clone(), *port)),
                Grant::Internal { node_id } if *node_id == self.door.plan.nodes[self.node].id => {
                    access.all_internal = self.params.flag("allow_internal_requests");
                }
                _ => {}
            }
        }
        access
    }

    fn now(&self) -> jiff::Timestamp {
        jiff::Timestamp::now()
    }

    fn random(&self) -> f64 {
        fastrand::f64()
    }

    fn log(&self, level: LogLevel, message: &str) {
        self.log.lock().unwrap_or_else(PoisonError::into_inner).push((level, message.to_owned()));
    }

    fn run(&self) -> &RunInfo {
        &self.door.info
    }
}
