use super::table::{ORIENT, Table};
use crate::support::prelude::*;

pub struct DataToDataframe;

impl Processor for DataToDataframe {
    fn spec(&self) -> ProcessorSpec {
        let parameters = json!({
            "data": schema::list("Records", "A list of objects. Every field that any of them has becomes a column."),
            "orient": ORIENT.property(
                "Layout",
                "The table's `data` is a list of objects (`records`), objects by row number (`index`), lists by column \
                 (`columns`) or a list of lists (`split`).",
            ),
            "includeIndex": schema::boolean("Number the rows", "Fills the table's `index` with 0, 1, 2…").default(false),
            "format": schema::one_of("Format", "A label that is passed on. The table is always data.", &["json", "csv", "parquet"]),
        });
        let outputs = json!({
            "dataframe": schema::object("Table", "An object with `data`, `columns` and `index`."),
            "rows_count": schema::integer("Rows", "The number of rows."),
            "columns_count": schema::integer("Columns", "The number of columns."),
            "format": schema::echo("string", "Format"),
            "orient": schema::echo("string", "Layout"),
            "include_index": schema::echo("boolean", "Number the rows"),
        });
        stock_spec("data_to_dataframe", parameters, outputs)
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("data_to_dataframe", "Data to Table", &self.spec())
            .listed("data", "mdi:table-plus", "Turns a list of records into a table.")
            .tagged(&["dataframe", "rows", "columns"])
            .connectable(&["data"])
            .configurable(&["orient", "includeIndex"])
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(|params, _| {
            let table = Table::from_records(params.list("data").iter())?;
            Ok(Outputs::new()
                .with("dataframe", table.to_json(ORIENT.read(params)?, params.flag("includeIndex")))
                .with("rows_count", table.rows.len())
                .with("columns_count", table.columns.len())
                .passing_on(params, &["format", "orient"])
                .with("include_index", params.flag("includeIndex")))
        })
    }
}
