use runnel_model::constraints::Constraints;

use crate::*;

#[test]
fn each_constraint_takes_its_boundary_and_refuses_what_lies_beyond() {
    let cases = [
        (json!({"minLength": 2}), json!(["éé", "abc"]), json!(["é"])),
        (json!({"maxLength": 2}), json!(["é", "éé"]), json!(["abc"])),
        (json!({"minimum": 2}), json!([2, 2.5]), json!([1.9])),
        (json!({"maximum": 2}), json!([2, -3]), json!([2.1])),
        (json!({"format": "date"}), json!(["2024-02-29"]), json!(["2023-02-29", "20240229", "2024-02-29T10:00"])),
        (json!({"format": "date-time"}), json!(["2024-02-29T10:00:00Z"]), json!(["2024-02-29"])),
        (json!({"format": "email"}), json!(["a@example.com"]), json!(["a@", "example.com"])),
    ];
    for (schema, good, bad) in cases {
        let broken = |value| {
            Constraints::of(&schema).check(value).iter().map(|violation| violation.constraint).collect::<Vec<_>>()
        };
        good.as_array().unwrap().iter().for_each(|value| assert_eq!(broken(value), [""; 0], "{schema} {value}"));
        bad.as_array().unwrap().iter().for_each(|value| assert_eq!(broken(value), keys(&schema), "{schema} {value}"));
    }
}
