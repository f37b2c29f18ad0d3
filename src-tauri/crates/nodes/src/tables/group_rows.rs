use std::collections::HashSet;

use indexmap::IndexMap;
use runnel_model::value::{excerpt, text};
use serde_json::Map;

use super::rows::{self, Rows, is_blank};
use super::total::Total;
use crate::support::allowance::Allowance;
use crate::support::prelude::*;
use crate::support::records::Rank;
use crate::support::values::to_text;

pub struct GroupRows;

#[derive(Clone, Copy, PartialEq)]
enum Function {
    Sum,
    Count,
    Average,
    Minimum,
    Maximum,
    CountDistinct,
    First,
    Last,
    List,
}

const FUNCTION: Choice<Function> = Choice {
    key: "function",
    options: &[
        ("sum", Function::Sum),
        ("count", Function::Count),
        ("average", Function::Average),
        ("minimum", Function::Minimum),
        ("maximum", Function::Maximum),
        ("count_distinct", Function::CountDistinct),
        ("first", Function::First),
        ("last", Function::Last),
        ("list", Function::List),
    ],
};

impl Processor for GroupRows {
    fn spec(&self) -> ProcessorSpec {
        let total = json!({
            "function": FUNCTION.property("Work out", "Empty cells are left out. Sums are exact in decimal."),
            "column": rows::column("Of column", "With none, `count` counts the rows."),
            "name": schema::text("Name", "When empty, such as `sum_amount`."),
        });
        let parameters = json!({
            "rows": rows::input(),
            "by": rows::columns("Group by", "When empty, all the rows are one group."),
            "totals": rows::rules("Totals", "Each becomes a column.", "total", total).default(json!([{"function": "count"}])),
        });
        let outputs =
            json!({"rows": rows::output("One for each group, in order of first appearance."), "count": rows::count()});
        super::spec("group_rows", parameters, outputs)
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("group_rows", "Group and Sum", &self.spec())
            .listed("tables", "mdi:sigma", "Counts, sums or averages the rows that share some columns.")
            .tagged(&["aggregate", "total", "pivot", "summary", "table"])
            .connectable(&["rows"])
            .configurable(&["by", "totals"])
            .required(&["rows"])
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(|params, _| group(params))
    }
}

struct Aggregate<'a> {
    function: Function,
    column: Option<&'a str>,
    name: String,
}

pub(super) fn name_of(total: &Value) -> String {
    let function = total["function"].as_str().unwrap_or(FUNCTION.options[0].0);
    match (text(&total["name"]).trim(), text(&total["column"])) {
        ("", "") => function.to_owned(),
        ("", column) => format!("{function}_{column}"),
        (name, _) => name.to_owned(),
    }
}

fn group(params: &Params) -> Result<Outputs, NodeError> {
    let rows = Rows::of(params, "rows")?;
    let (by, mut aggregates) = (rows.chosen(params.list("by"))?, Vec::<Aggregate<'_>>::new());
    for written in params.list("totals") {
        let aggregate = Aggregate::of(written, rows)?;
        if by.contains(&&*aggregate.name) || aggregates.iter().any(|earlier| earlier.name == aggregate.name) {
            return Err(NodeError::new(format!(
                "Two columns would be named \"{}\". Name the total otherwise.",
                aggregate.name
            )));
        }
        aggregates.push(aggregate);
    }
    let mut groups = IndexMap::<_, Vec<usize>>::new();
    if by.is_empty() {
        groups.insert(Vec::new(), Vec::new());
    }
    rows.all
        .iter()
        .enumerate()
        .for_each(|(index, row)| groups.entry(rows::key(row, &by, false)).or_default().push(index));

    let (mut summary, mut allowance) = (Vec::new(), Allowance::new());
    for members in groups.values() {
        let mut row: Map<_, _> =
            by.iter().map(|column| (column.to_string(), rows.all[members[0]][column].clone())).collect();
        for aggregate in &aggregates {
            let value = aggregate.over(rows.all, members)?;
            allowance.fields(&aggregate.name, &value, 1)?;
            row.insert(aggregate.name.clone(), value);
        }
        summary.push(row.into());
    }
    Ok(rows::with_count(summary))
}

impl<'a> Aggregate<'a> {
    fn of(written: &'a Value, rows: Rows<'a>) -> Result<Self, NodeError> {
        let function = FUNCTION.read_in(written)?;
        let counts_rows = function == Function::Count && is_blank(&written["column"]);
        let column = (!counts_rows).then(|| rows.column(&written["column"])).transpose()?;
        Ok(Self { function, column, name: name_of(written) })
    }

    fn over(&self, rows: &[Value], members: &[usize]) -> Result<Value, NodeError> {
        let Some(column) = self.column else { return Ok(members.len().into()) };
        let numbered =
            members.iter().map(|index| (index + 1, &rows[*index][column])).filter(|(_, cell)| !is_blank(cell));
        let mut cells = numbered.clone().map(|(_, cell)| cell);
        let total = || {
            numbered.clone().try_fold(Total::new(), |mut total, (number, cell)| {
                total.add(cell).map(|()| total).ok_or_else(|| {
                    let cell = excerpt(&cell.to_string());
                    let message = format!("Row {number} has {cell} in \"{column}\", which is not a number. Check Rows can set such rows aside.");
                    NodeError::new(message).with_code("NOT_A_NUMBER")
                })
            })
        };
        let too_large = || NodeError::new(format!("The sum of \"{column}\" is too large for a number."));
        Ok(match self.function {
            Function::Sum => total()?.sum().ok_or_else(too_large)?,
            Function::Average => match cells.count() {
                0 => Value::Null,
                count => total()?.average(count).ok_or_else(too_large)?,
            },
            Function::Count => cells.count().into(),
            Function::CountDistinct => cells.map(to_text).collect::<HashSet<_>>().len().into(),
            Function::Minimum => cells.min_by_key(|cell| Rank::of(cell)).cloned().into(),
            Function::Maximum => cells.max_by_key(|cell| Rank::of(cell)).cloned().into(),
            Function::First => cells.next().cloned().into(),
            Function::Last => cells.next_back().cloned().into(),
            Function::List => cells.cloned().collect(),
        })
    }
}
