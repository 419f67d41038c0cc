"""The exported tables as other programs read them, and the queries in the manual."""

import json
import re
import sqlite3
from collections import Counter

import pytest
from jsonschema import Draft202012Validator
from support import CONTAINERS, FIXTURES, REPOSITORY, SECRET, SHOP, contents, heapfold, open_parquet

QUERIES = re.findall(r"```sql\n(-- \d+\..*?)```", (REPOSITORY / "docs/fleet.md").read_text(), re.DOTALL)
TABLES = json.loads(heapfold("schema", "tables"))["properties"]


@pytest.fixture(scope="module")
def engines(tmp_path_factory):
    """One export in DuckDB over Parquet and in SQLite."""
    folder = tmp_path_factory.mktemp("export")
    export = ["export", SHOP, CONTAINERS[0], folder / "missing.hprof", "--objects", "--values"]
    heapfold(*export, "--parquet", folder / "tables", status=4)
    heapfold(*export, "--sqlite", folder / "tables.db", status=4)
    return open_parquet(folder / "tables"), sqlite3.connect(folder / "tables.db")


@pytest.mark.parametrize("table", TABLES)
def test_both_formats_hold_the_same_rows_in_the_columns_of_the_schema(engines, table):
    parquet, database = engines
    columns, _, *rows = contents(parquet, table)
    assert list(columns) == TABLES[table]["items"]["required"]
    assert Counter(rows) == Counter(database.execute(f"SELECT * FROM {table}"))
    first_and_last = [dict(zip(columns, row, strict=True)) for row in (rows[0], rows[-1])]
    Draft202012Validator(TABLES[table]).validate(first_and_last)


@pytest.mark.parametrize("number", range(1, 11))
def test_a_documented_query_finds_the_same_in_both_engines(engines, number):
    from_parquet, from_sqlite = (engine.execute(QUERIES[number - 1]).fetchall() for engine in engines)
    assert from_parquet
    assert from_parquet == from_sqlite


def test_the_last_query_names_the_field_that_holds_a_password(engines):
    assert "Containers.SECRET" in [owner for _, owner, *_ in engines[0].execute(QUERIES[-1]).fetchall()]


def test_without_values_no_parquet_column_holds_the_password(tmp_path):
    heapfold("export", *CONTAINERS, "--objects", "--parquet", tmp_path)
    parquet = open_parquet(tmp_path)
    for table in TABLES.keys() - {"texts"}:
        assert SECRET[:7] not in str(contents(parquet, table))
    assert not (tmp_path / "texts").exists()


def test_the_kept_parquet_sample_can_be_read_together_with_new_tables(tmp_path):
    heapfold("export", SHOP, "--parquet", tmp_path)
    kept, new = open_parquet(FIXTURES / "formats/1/parquet"), open_parquet(tmp_path)
    for table in ("dumps", "classes", "fields"):
        kept_columns, new_columns = (set(zip(*contents(it, table)[:2], strict=True)) for it in (kept, new))
        assert kept_columns <= new_columns
