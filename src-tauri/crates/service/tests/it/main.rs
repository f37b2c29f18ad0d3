mod app;
mod runs;
mod state;
