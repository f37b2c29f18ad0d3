use std::cmp::Ordering;
use std::collections::BTreeSet;

use runnel_expr::Engine;
use runnel_expr::path::Path;
use runnel_model::value::{equal, excerpt, kind};
use serde_json::Map;

use crate::support::allowance::Allowance;
use crate::support::prelude::*;
use crate::support::records::{Rank, numeric};
use crate::support::values::{from_float, to_text};

pub struct DataOperations;

type Operation = fn(&[Value], &Params) -> Result<Value, NodeError>;

const OPERATION: Choice<Operation> = Choice {
    key: "operation",
    options: &[
        ("filter", filter),
        ("sort", sort),
        ("group", group),
        ("map", map),
        ("reduce", reduce),
        ("unique", unique),
        ("slice", slice),
        ("merge", merge),
    ],
};

const CONDITION: Choice<fn(&Value, &Value) -> bool> = Choice {
    key: "condition",
    options: &[
        ("equals", alike),
        ("not_equals", |field, wanted| !alike(field, wanted)),
        ("contains", contains),
        ("greater_than", |field, wanted| ordered(field, wanted, Ordering::is_gt)),
        ("less_than", |field, wanted| ordered(field, wanted, Ordering::is_lt)),
        ("greater_than_or_equal", |field, wanted| ordered(field, wanted, Ordering::is_ge)),
        ("less_than_or_equal", |field, wanted| ordered(field, wanted, Ordering::is_le)),
        ("is_empty", |field, _| is_empty(field)),
        ("is_not_empty", |field, _| !is_empty(field)),
    ],
};

impl Processor for DataOperations {
    fn spec(&self) -> ProcessorSpec {
        let parameters = json!({
            "data": schema::list("List", "The records to work on."),
            "operation": OPERATION.property(
                "Operation",
                "`filter` keeps the records whose field meets the condition. `sort` orders by the field, downwards if \
                 the value is `desc`. `group` gives a list for each value of the field. `map` sets the field to the \
                 value. `reduce` adds the field up, starting at the value. `unique` keeps the first record for each \
                 value of the field. `slice` takes as many items as the value says, from the index in the field. \
                 `merge` joins a list of lists.",
            ),
            "key": schema::text("Field", "A field's name, or a path such as `address.city`. Empty means the item itself.")
                .with("type", json!(["string", "integer"])),
            "condition": CONDITION.property(
                "Condition",
                "For `filter`. A text that spells a number counts as that number; null, `\"\"`, `[]` and `{}` are empty.",
            ),
            "value": schema::any("Value", "What the operation compares with, sets or starts from."),
        });
        let outputs = json!({
            "result": schema::any("Result", "A list; an object for `group`; a number for `reduce`."),
            "input_count": schema::integer("Items in", "The length of the list that came in."),
            "output_count": schema::integer("Items out", "The number of items or groups in the result."),
            "operation": schema::echo("string", "Operation"),
        });
        stock_spec("data_operations", parameters, outputs)
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("data_operations", "List Operations", &self.spec())
            .listed("data", "mdi:format-list-checks", "Filters, sorts, groups, sums or slices a list of records.")
            .tagged(&["data operations", "array", "unique", "deduplicate", "flatten"])
            .connectable(&["data", "value"])
            .configurable(&["operation", "key", "condition", "value"])
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(|params, _| {
            let result = OPERATION.read(params)?(params.list("data"), params)?;
            let count = result.as_array().map(Vec::len).or(result.as_object().map(Map::len)).unwrap_or(1);
            Ok(Outputs::new()
                .with("result", result)
                .with("input_count", params.list("data").len())
                .with("output_count", count)
                .passing_on(params, &["operation"]))
        })
    }
}

/// Each record with its field, which is null where it is missing. A field named `a.b` wins over the path `a.b`.
fn with_field<'a>(records: &'a [Value], params: &Params) -> impl Iterator<Item = (&'a Value, Value)> {
    let key = to_text(params.get("key")).into_owned();
    let path = Path::parse(Engine::PropertyPath, &key).ok();
    records.iter().map(move |record| {
        let by_path = || path.as_ref()?.find(record).ok()?.map(|found| found.into_owned());
        (record, record.get(&key).cloned().or_else(by_path).unwrap_or_default())
    })
}

fn alike(field: &Value, wanted: &Value) -> bool {
    equal(field, wanted) || Rank::of(field) == Rank::of(wanted)
}

fn ordered(field: &Value, wanted: &Value, holds: fn(Ordering) -> bool) -> bool {
    Rank::of(field).compare_alike(&Rank::of(wanted)).is_some_and(holds)
}

fn contains(field: &Value, wanted: &Value) -> bool {
    match field {
        Value::Array(items) => items.iter().any(|item| alike(item, wanted)),
        _ => to_text(field).contains(&*to_text(wanted)),
    }
}

fn is_empty(field: &Value) -> bool {
    field.is_null() || field == "" || field == &json!([]) || field == &json!({})
}

fn filter(records: &[Value], params: &Params) -> Result<Value, NodeError> {
    let holds = CONDITION.read(params)?;
    let kept = with_field(records, params).filter(|(_, field)| holds(field, params.get("value")));
    Ok(kept.map(|(record, _)| record.clone()).collect())
}

fn sort(records: &[Value], params: &Params) -> Result<Value, NodeError> {
    let descending = ["desc", "descending"].contains(&params.text("value").trim().to_lowercase().as_str());
    let mut ranked: Vec<_> = with_field(records, params).map(|(record, field)| (record, Rank::of(&field))).collect();
    ranked.sort_by(|(_, a), (_, b)| a.sort_order(b, descending));
    Ok(ranked.into_iter().map(|(record, _)| record.clone()).collect())
}

fn group(records: &[Value], params: &Params) -> Result<Value, NodeError> {
    let mut groups = Map::new();
    for (record, field) in with_field(records, params) {
        if let Value::Array(members) = groups.entry(to_text(&field)).or_insert_with(|| json!([])) {
            members.push(record.clone());
        }
    }
    Ok(groups.into())
}

fn map(records: &[Value], params: &Params) -> Result<Value, NodeError> {
    let (key, value) = (to_text(params.get("key")), params.get("value"));
    if key.is_empty() {
        return Err(NodeError::new("Name the field that \"map\" should set."));
    }
    Allowance::new().fields(&key, value, records.len())?;
    let set = |(index, record): (usize, &Value)| {
        let not_a_record = || NodeError::new(format!("Item {} is {}, so it has no fields.", index + 1, kind(record)));
        let mut fields = record.as_object().ok_or_else(not_a_record)?.clone();
        fields.insert(key.to_string(), value.clone());
        Ok(Value::Object(fields))
    };
    records.iter().enumerate().map(set).collect()
}

fn reduce(records: &[Value], params: &Params) -> Result<Value, NodeError> {
    let mut sum = optional_number(params.get("value"), "The starting value")?.unwrap_or(0.0);
    for (index, (_, field)) in with_field(records, params).enumerate() {
        sum += optional_number(&field, format_args!("The field of item {}", index + 1))?.unwrap_or(0.0);
    }
    if sum.is_finite() { Ok(from_float(sum)) } else { Err(NodeError::new("The sum is too large.")) }
}

fn optional_number(value: &Value, subject: impl std::fmt::Display) -> Result<Option<f64>, NodeError> {
    match numeric(value) {
        None if !is_empty(value) => {
            Err(NodeError::new(format!("{subject} is not a number: {}.", excerpt(&value.to_string()))))
        }
        number => Ok(number),
    }
}

fn unique(records: &[Value], params: &Params) -> Result<Value, NodeError> {
    let mut seen = BTreeSet::new();
    let firsts = with_field(records, params).filter_map(|(record, mut field)| {
        // Two objects are the same whatever the order of their keys.
        field.sort_all_objects();
        seen.insert(to_text(&field).into_owned()).then(|| record.clone())
    });
    Ok(firsts.collect())
}

/// A negative start or count is measured from the end.
fn slice(records: &[Value], params: &Params) -> Result<Value, NodeError> {
    let length = records.len() as f64;
    let start = optional_number(params.get("key"), "The index to start from")?.unwrap_or(0.0).trunc();
    let start = if start < 0.0 { length + start } else { start }.clamp(0.0, length);
    let count = optional_number(params.get("value"), "The number of items")?.unwrap_or(length).trunc();
    let end = if count < 0.0 { length + count } else { start + count }.clamp(start, length);
    Ok(records[start as usize..end as usize].into())
}

fn merge(records: &[Value], _: &Params) -> Result<Value, NodeError> {
    Ok(records
        .iter()
        .flat_map(|item| item.as_array().map_or(std::slice::from_ref(item), Vec::as_slice))
        .cloned()
        .collect())
}
