mod branching;
mod data_flow;
mod errors;
mod host;
mod loops;
mod scheduling;
mod simulation;
mod state;
