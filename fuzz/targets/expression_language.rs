#![no_main]

libfuzzer_sys::fuzz_target!(|source: &str| runnel_fuzz::evaluate(runnel_expr::Engine::ExpressionLanguage, source));
