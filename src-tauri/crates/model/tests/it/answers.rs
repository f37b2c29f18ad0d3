use runnel_model::{Question, QuestionKind};

use crate::*;

#[test]
fn a_choice_of_several_takes_from_its_least_to_its_most() {
    let options = ["a", "b", "c", "d"].map(|value| json!({"value": value}));
    let details = json!({"multiple": true, "options": options, "min_selections": 2, "max_selections": 3});
    let question = Question::new(QuestionKind::Choice, "?", details);
    let takes = |count| question.check(&json!(["a", "b", "c", "d"][..count])).is_ok();
    assert_eq!([1, 2, 3, 4].map(takes), [false, true, true, false]);
    assert_eq!(question.check(&json!("a")), Err("must be a list, but is text".to_owned()));
}
