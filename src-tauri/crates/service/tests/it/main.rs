mod app;
mod runs;
