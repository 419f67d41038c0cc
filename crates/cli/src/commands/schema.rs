//! `heapfold schema`: the JSON Schema of each format, generated from the types that write or read it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::marker::PhantomData;

use clap::builder::PossibleValuesParser;
use heapfold_model::tables::{self, Column, Kind, TABLES_VERSION, Table};
use heapfold_model::{self as model, SCHEMA_VERSION, Versioned};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema, schema_for};
use serde::Serialize;
use serde_json::{Value, json};

use crate::failure::{Outcome, Status};
use crate::output::Format;

/// The formats by name: each command's JSON, then a budget and the tables of an export.
const FORMATS: &[(&str, Generate)] = &[
    ("summary", output::<model::summary::Summary>),
    ("demo", output::<model::summary::Summary>),
    ("histo", output::<model::histogram::Histogram>),
    ("strings", output::<Either<model::strings::StringsByField, model::strings::StringsByValue>>),
    ("whatif", output::<model::whatif::WhatIf>),
    ("retained", output::<model::retained::Retained>),
    ("inspect", output::<model::inspect::Inspection>),
    ("waste", output::<model::waste::Waste>),
    ("size", output::<model::size::ShapeSize>),
    ("layout", output::<model::class_layout::ClassLayout>),
    ("estimate", output::<model::estimate::Estimate>),
    ("simulate", output::<model::simulation::Simulation>),
    ("log", output::<model::log::LogFindings>),
    ("status", output::<Either<model::status::JvmStatus, model::status::JvmList>>),
    ("capture", output::<model::status::Capture>),
    ("canary", output::<model::canary::CanaryFindings>),
    ("diff", output::<model::diff::Diff>),
    ("check", output::<model::check::Check>),
    ("export", output::<tables::Export>),
    ("schema", output::<Schemas>),
    ("completions", output::<super::manuals::Script>),
    ("man", output::<super::manuals::Pages>),
    ("budget", || schema_for!(model::budget::Budget)),
    ("tables", all_tables),
];

type Generate = fn() -> Schema;

/// Print the JSON Schema of a command's JSON, of a budget, or of the exported tables
#[derive(clap::Args)]
pub struct SchemaCommand {
    /// The format; `summary` is that of `heapfold DUMP` [default: all of them, by name]
    #[arg(value_parser = PossibleValuesParser::new(FORMATS.iter().map(|&(name, _)| name)))]
    name: Option<String>,
}

/// What `heapfold schema` prints when no format is named.
#[derive(Serialize, JsonSchema)]
struct Schemas {
    /// The JSON Schema of each format, by name.
    schemas: BTreeMap<&'static str, Value>,
}

impl SchemaCommand {
    pub fn run(self) -> Outcome {
        let titled = |&(name, generate): &(&'static str, Generate)| {
            let mut schema = generate();
            schema.insert("title".into(), format!("heapfold {name}").into());
            (name, schema.to_value())
        };
        let (schemas, format) = (FORMATS.iter().map(titled).collect(), Format { json: true });
        match (self.name, Schemas { schemas }) {
            (Some(name), all) => format.print(&all.schemas[&*name], |_| String::new())?,
            (None, all) => format.print(&all, |_| String::new())?,
        }
        Ok(Status::Done)
    }
}

fn output<T: JsonSchema>() -> Schema {
    let generator = || SchemaSettings::draft2020_12().for_serialize().into_generator();
    let mut schema = generator().into_root_schema_for::<Versioned<T>>();
    schema.insert("description".into(), json!(T::json_schema(&mut generator()).get("description")));
    *schema.pointer_mut("/properties/schema").expect("findings are versioned") = version(SCHEMA_VERSION);
    schema
}

fn version(version: u32) -> Value {
    json!({ "description": "The format version.", "type": "integer", "const": version })
}

/// The findings of a command that has two forms.
struct Either<A, B>(PhantomData<(A, B)>);

impl<A: JsonSchema, B: JsonSchema> JsonSchema for Either<A, B> {
    fn schema_name() -> Cow<'static, str> {
        format!("{}Or{}", A::schema_name(), B::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let forms = [generator.subschema_for::<A>(), generator.subschema_for::<B>()];
        json_schema!({ "description": "One of two forms, by the command's arguments.", "type": "object", "anyOf": forms })
    }
}

/// Each table as an array of rows. A row's `required` lists its columns in order.
fn all_tables() -> Schema {
    let column = |column: &Column| {
        let kind = match column.kind {
            Kind::Integer => "integer",
            Kind::Boolean => "boolean",
            Kind::Text => "string",
        };
        let types = if column.nullable { json!([kind, "null"]) } else { json!(kind) };
        (column.name, json!({ "description": column.description, "type": types }))
    };
    let table = |table: &Table| {
        let names: Vec<_> = table.columns.iter().map(|column| column.name).collect();
        let columns: BTreeMap<_, _> = table.columns.iter().map(column).collect();
        let row = json!({ "type": "object", "properties": columns, "required": names });
        (table.name, json!({ "description": table.description, "type": "array", "items": row }))
    };
    let mut schema = json_schema!({
        "$schema": SchemaSettings::draft2020_12().meta_schema,
        "description": "The tables of `heapfold export`.",
        "type": "object",
        "properties": tables::all_tables().map(table).collect::<BTreeMap<_, _>>(),
        "required": tables::SUMMARY_TABLES.iter().map(|table| table.name).collect::<Vec<_>>(),
    });
    let column = schema.pointer_mut("/properties/dumps/items/properties/schema");
    *column.expect("each dump's row has the version") = version(TABLES_VERSION);
    schema
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn every_command_has_a_schema() {
        let cli = crate::commands::Cli::command();
        let has_schema = |command: &&str| super::FORMATS.iter().any(|(name, _)| name == command);
        let commands = cli.get_subcommands().map(clap::Command::get_name).filter(|command| !has_schema(command));
        assert_eq!(commands.collect::<Vec<_>>(), [] as [&str; 0], "add these to FORMATS");
    }
}
