pub mod a_or_b;
pub mod boolean_gateway;
pub mod branches;
pub mod for_each;
pub mod if_else;
pub mod stop;
pub mod switch_gateway;
