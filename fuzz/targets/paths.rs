#![no_main]

use runnel_expr::Engine;

libfuzzer_sys::fuzz_target!(|source: &str| {
    runnel_fuzz::evaluate(Engine::PropertyPath, source);
    runnel_fuzz::evaluate(Engine::JsonPath, source);
});
