use std::cmp::Ordering;

use super::rows::{self, Rows, is_blank};
use crate::support::prelude::*;
use crate::support::records::{Rank, numeric};
use crate::support::values::to_text;

pub struct FilterRows;

#[derive(Clone, Copy)]
enum Test {
    Equals,
    OneOf,
    Order(fn(Ordering) -> bool),
    Text(fn(&str, &str) -> bool),
    Blank,
}

/// Each with whether it must hold, or must not.
const TEST: Choice<(Test, bool)> = Choice {
    key: "test",
    options: &[
        ("equals", (Test::Equals, true)),
        ("does_not_equal", (Test::Equals, false)),
        ("greater_than", (Test::Order(Ordering::is_gt), true)),
        ("at_least", (Test::Order(Ordering::is_ge), true)),
        ("less_than", (Test::Order(Ordering::is_lt), true)),
        ("at_most", (Test::Order(Ordering::is_le), true)),
        ("contains", (Test::Text(|cell, part| cell.contains(part)), true)),
        ("does_not_contain", (Test::Text(|cell, part| cell.contains(part)), false)),
        ("starts_with", (Test::Text(|cell, part| cell.starts_with(part)), true)),
        ("ends_with", (Test::Text(|cell, part| cell.ends_with(part)), true)),
        ("is_one_of", (Test::OneOf, true)),
        ("is_empty", (Test::Blank, true)),
        ("is_not_empty", (Test::Blank, false)),
    ],
};

const NEEDS_ALL: Choice<bool> = Choice { key: "match", options: &[("all", true), ("any", false)] };

impl Processor for FilterRows {
    fn spec(&self) -> ProcessorSpec {
        let condition = json!({
            "column": rows::column("Column", "The column to look at."),
            "test": TEST.property("Test", "Numbers compare as numbers, and anything else as text."),
            "value": schema::any("Value", "For `is_one_of`, several with commas between. `{name}` stands for that field of Values."),
        });
        let parameters = json!({
            "rows": rows::input(),
            "conditions": rows::rules("Conditions", "What a row must meet.", "condition", condition),
            "match": NEEDS_ALL.property("Must meet", "All the conditions, or any one."),
            "match_case": schema::boolean("Match case", "Tells capitals from small letters.").default(false).advanced(),
            "values": schema::object("Values", "Fields that a condition's value can name.").hidden(),
        });
        let outputs = json!({
            "rows": rows::output("Those that meet the conditions."),
            "others": schema::list("Others", "Those that do not."),
            "count": rows::count(),
        });
        super::spec("filter_rows", parameters, outputs)
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("filter_rows", "Filter Rows", &self.spec())
            .listed("tables", "mdi:filter-outline", "Parts the rows that meet your conditions from those that do not.")
            .tagged(&["where", "keep", "split", "table"])
            .connectable(&["rows", "values"])
            .configurable(&["conditions", "match", "match_case"])
            .required(&["rows"])
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(|params, _| {
            let (rows, needs_all) = (Rows::of(params, "rows")?, NEEDS_ALL.read(params)?);
            let conditions: Vec<_> = params
                .list("conditions")
                .iter()
                .map(|each| Condition::of(each, rows, params))
                .collect::<Result<_, _>>()?;
            let meets = |row: &Value| match needs_all || conditions.is_empty() {
                true => conditions.iter().all(|condition| condition.holds(row)),
                false => conditions.iter().any(|condition| condition.holds(row)),
            };
            let (kept, others): (Vec<_>, Vec<_>) = rows.all.iter().cloned().partition(meets);
            Ok(rows::with_count(kept).with("others", others))
        })
    }
}

struct Condition<'a> {
    column: &'a str,
    test: Test,
    must_hold: bool,
    matches_case: bool,
    /// One, except for `is_one_of`; each as text and as a rank.
    operands: Vec<(String, Rank)>,
}

impl<'a> Condition<'a> {
    fn of(written: &'a Value, rows: Rows<'a>, params: &'a Params) -> Result<Self, NodeError> {
        let ((test, must_hold), matches_case) = (TEST.read_in(written)?, params.flag("match_case"));
        let named = written["value"].as_str().and_then(|text| text.strip_prefix('{')?.strip_suffix('}'));
        let value = match named.filter(|_| params.get("values").is_object()) {
            Some(name) => (params.get("values").get(name.trim()))
                .ok_or_else(|| NodeError::new(format!("Values has no field \"{name}\".")))?,
            None => &written["value"],
        };
        let values = match (test, value) {
            (Test::OneOf, Value::Array(items)) => items.clone(),
            (Test::OneOf, Value::String(text)) => text.split(',').map(|item| item.trim().into()).collect(),
            _ => vec![value.clone()],
        };
        let operands = values.iter().map(|value| (cased(value, matches_case), Rank::of(value))).collect();
        Ok(Self { column: rows.column(&written["column"])?, test, must_hold, matches_case, operands })
    }

    fn holds(&self, row: &Value) -> bool {
        let cell = &row[self.column];
        let passes = |(text, rank): &(String, Rank)| match self.test {
            Test::Blank => is_blank(cell),
            Test::Equals | Test::OneOf if cell.is_number() => Rank::of(cell) == *rank,
            Test::Equals | Test::OneOf => cased(cell, self.matches_case) == *text,
            Test::Text(test) => test(&cased(cell, self.matches_case), text),
            Test::Order(test) if numeric(cell).is_some() => Rank::of(cell).compare_alike(rank).is_some_and(test),
            Test::Order(test) => {
                matches!(rank, Rank::Text(..)) && !is_blank(cell) && test(cased(cell, self.matches_case).cmp(text))
            }
        };
        self.operands.iter().any(passes) == self.must_hold
    }
}

fn cased(value: &Value, matches_case: bool) -> String {
    if matches_case { to_text(value).into_owned() } else { to_text(value).to_lowercase() }
}
