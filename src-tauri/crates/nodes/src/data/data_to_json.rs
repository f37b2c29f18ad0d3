use crate::support::prelude::*;

pub struct DataToJson;

impl Processor for DataToJson {
    fn spec(&self) -> ProcessorSpec {
        let parameters = json!({
            "data": schema::any("Data", "What to write."),
            "pretty": schema::boolean("Indent", "Puts each value on a line of its own.").default(false),
        });
        let outputs = json!({
            "json": schema::text("JSON", "The data as JSON text. Slashes and accents are not escaped."),
            "success": schema::boolean("Success", "Always true, since any data can be written.").hidden(),
        });
        stock_spec("data_to_json", parameters, outputs)
    }

    fn node_type(&self) -> NodeType {
        NodeType::seed("data_to_json", "Data to JSON", &self.spec())
            .listed("data", "mdi:code-braces", "Writes data as JSON text.")
            .tagged(&["stringify", "encode", "serialize"])
            .connectable(&["data"])
            .configurable(&["pretty"])
    }

    fn prepare(&self, _: &Params) -> Executor {
        Executor::inline(|params, _| {
            let data = params.get("data");
            let json = if params.flag("pretty") { format!("{data:#}") } else { data.to_string() };
            Ok(Outputs::new().with("json", json).with("success", true))
        })
    }
}
