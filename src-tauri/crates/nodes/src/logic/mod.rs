pub mod a_or_b;
pub mod boolean_gateway;
mod branches;
pub mod if_else;
pub mod switch_gateway;
