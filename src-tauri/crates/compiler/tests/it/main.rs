mod compilation;
mod support;
mod validation;
