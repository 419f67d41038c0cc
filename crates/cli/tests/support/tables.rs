//! Reads an export back, each row as a JSON object.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::Path;

use parquet::file::reader::SerializedFileReader;
use parquet::record::Field;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};
use serde_json::Value;

/// The rows of each table, by its name.
pub type Tables = BTreeMap<String, Vec<Value>>;

pub fn parquet_tables(folder: &Path) -> Tables {
    let cell = |field: &Field| match field {
        Field::Null => Value::Null,
        Field::Bool(boolean) => (*boolean).into(),
        Field::Long(integer) => (*integer).into(),
        Field::Str(text) => text.as_str().into(),
        other => panic!("no column holds {other}"),
    };
    let table = |name: String| {
        let file = File::open(folder.join(&name).join("heapfold.parquet")).unwrap();
        let rows = SerializedFileReader::new(file).unwrap().into_iter().map(Result::unwrap);
        (name, rows.map(|row| row.get_column_iter().map(|(name, field)| (name, cell(field))).collect()).collect())
    };
    fs::read_dir(folder).unwrap().map(|entry| table(entry.unwrap().file_name().into_string().unwrap())).collect()
}

pub fn sqlite_tables(file: &Path) -> Tables {
    let database = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY).unwrap();
    let table = |row: &Value| {
        let name = row["name"].as_str().unwrap();
        let mut rows = query(&database, &format!("SELECT * FROM {name}"));
        for column in query(&database, &format!("SELECT name FROM pragma_table_info('{name}') WHERE type = 'BOOLEAN'"))
        {
            let column = column["name"].as_str().unwrap();
            rows.iter_mut().for_each(|row| row[column] = (row[column] == 1).into());
        }
        (name.to_owned(), rows)
    };
    query(&database, "SELECT name FROM sqlite_schema WHERE type = 'table'").iter().map(table).collect()
}

pub fn query(database: &Connection, sql: &str) -> Vec<Value> {
    let cell = |value: ValueRef| match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(integer) => integer.into(),
        text => text.as_str().unwrap().into(),
    };
    let mut statement = database.prepare(sql).unwrap();
    let names: Vec<_> = statement.column_names().map(str::to_owned).collect();
    let rows =
        statement.query_map([], |row| Ok(names.iter().map(|name| (name, cell(row.get_ref_unwrap(&**name)))).collect()));
    rows.unwrap().map(Result::unwrap).collect()
}
