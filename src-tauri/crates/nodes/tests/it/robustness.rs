//! Whatever passes a processor's schema gives outputs that meet the other schema, or an error; never a panic.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use runnel_model::constraints::Constraints;
use runnel_model::{Effect, NodeType};
use serde_json::{Value, json};

use crate::harness::*;

fn awkward_value() -> impl Strategy<Value = Value> {
    let pieces = [
        "a", "é", "😀", " ", "\n", "\r\n", "---\n", "# ", "```", "<a>", "</a>", "[", "]", "$", ".", ",", "\"", "=",
        ": ", "-", "1", "。",
    ];
    let text = proptest::collection::vec(select(pieces.to_vec()), 0..7).prop_map(|pieces| json!(pieces.concat()));
    let scalars = json!([null, true, 0, 1, 2, -1, 0.5, 1e308, -1e308, i64::MIN, i64::MAX, u64::MAX]);
    let key = select(vec!["a", "", "name", "value", "data", "columns", "_source", "_each", "type"]);
    prop_oneof![text, select(scalars.as_array().unwrap().clone())].prop_recursive(3, 10, 3, move |inner| {
        prop_oneof![
            proptest::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            proptest::collection::vec((key.clone(), inner), 0..3).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_valid_parameters_panic_any_processor(pool in proptest::collection::vec(awkward_value(), 30), picks in any::<[Index; 12]>()) {
        let stays_inside = |node_type: &&NodeType| definition(&node_type.id).processor.effect != Effect::External;
        for node_type in CATALOG.node_types().filter(stays_inside) {
            let properties = definition(&node_type.id).processor.parameter_properties();
            let given = properties.iter().zip(&picks).map(|((key, property), pick)| {
                let constraints = Constraints::of(property);
                let candidates = property["enum"].as_array().unwrap_or(&pool).iter().chain([&Value::Null]);
                let valid: Vec<_> = candidates.filter(|value| constraints.check(value).is_empty()).collect();
                (key.clone(), valid[pick.index(valid.len())].clone())
            });
            if let Err(error) = try_run(&node_type.id, given.collect()) {
                prop_assert!(!error.message.is_empty());
            }
        }
    }
}
