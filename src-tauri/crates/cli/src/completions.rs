use clap::CommandFactory;
use clap_complete::Shell;

use crate::args::Cli;
use crate::{Exit, output};

pub fn print(shell: Shell) -> Exit {
    // The generator panics if it cannot write, as to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "runnel", &mut script);
    output::print(String::from_utf8_lossy(&script).trim_end());
    Exit::Done
}
