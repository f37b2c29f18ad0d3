//! `runnel tokens`.

use clap::{Args, Subcommand};
use runnel_service::api::{NewToken, ScopeEntry};
use runnel_service::{Result, Service, home};
use serde_json::{Value, json};

use crate::{Exit, output};

#[derive(Args)]
pub struct Tokens {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Subcommand)]
enum Action {
    /// Make a token and print it. It cannot be shown again
    Add {
        name: String,
        /// In place of the usual scopes; repeatable, or separated by commas
        #[arg(long = "scope", value_name = "SCOPE", value_delimiter = ',')]
        scopes: Vec<String>,
        /// Give it runs, sessions and questions of its own, in place of sharing yours
        #[arg(long)]
        apart: bool,
    },
    /// Make a token stop working
    Revoke { name: String },
    /// List the scopes
    Scopes,
}

pub fn tokens(args: Tokens) -> Result<Exit> {
    let open = || Service::open(&home()?);
    match args.action {
        Some(Action::Add { name, scopes, apart }) => {
            output::print(open()?.add_token(NewToken { name, scopes, acts_apart: apart })?)
        }
        Some(Action::Revoke { name }) => open()?.revoke_token(&name)?,
        Some(Action::Scopes) => {
            for ScopeEntry { id, meaning, is_usual, .. } in ScopeEntry::all() {
                output::print(format_args!("{id:<20} {meaning}{}", if is_usual { "" } else { " (only if named)" }));
            }
        }
        None if args.json => {
            let entries = open()?.tokens()?.into_iter();
            output::print(
                entries
                    .map(|token| json!({"name": token.name, "scopes": token.scopes, "apart": token.acts_apart}))
                    .collect::<Value>(),
            );
        }
        None => {
            for token in open()?.tokens()? {
                output::say(format_args!(
                    "{:<24} {:<6} {}",
                    token.name,
                    if token.acts_apart { "apart" } else { "as you" },
                    token.scopes.join(",")
                ));
            }
        }
    }
    Ok(Exit::Done)
}
