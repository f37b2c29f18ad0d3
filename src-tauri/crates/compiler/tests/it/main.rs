mod compilation;
mod interface;
mod outputs;
mod parameters;
mod properties;
mod support;
mod validation;
mod warnings;
