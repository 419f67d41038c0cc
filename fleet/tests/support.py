"""The debug binary, the repository's dumps, and ways to read tables back."""

import gzip
import os
import subprocess
from pathlib import Path

import duckdb

REPOSITORY = Path(__file__).resolve().parents[2]
HEAPFOLD = Path(os.environ.get("CARGO_TARGET_DIR", REPOSITORY / "target"), "debug/heapfold")
FIXTURES = REPOSITORY / "crates/cli/tests/fixtures"
SHOP = REPOSITORY / "crates/cli/assets/shop.hprof.gz"
CONTAINERS = [FIXTURES / f"dumps/containers-{jdk}.hprof.gz" for jdk in (8, 25)]
SECRET = "hunter2-correct-horse"


def heapfold(*arguments: object, status: int = 0, folder: Path | None = None) -> str:
    ended = subprocess.run([HEAPFOLD, *map(str, arguments)], cwd=folder, capture_output=True, text=True, check=False)
    assert ended.returncode == status, ended.stderr
    return ended.stdout


def unpacked(dump: Path) -> bytes:
    return gzip.decompress(dump.read_bytes())


def open_parquet(folder: Path) -> duckdb.DuckDBPyConnection:
    """A database with a view for each table in the folder."""
    database = duckdb.connect(config={"autoinstall_known_extensions": False})
    for table in folder.iterdir():
        database.read_parquet(f"{table}/*.parquet").create_view(table.name)
    return database


def contents(database: duckdb.DuckDBPyConnection, table: str) -> list[tuple]:
    """A table's column names, their types, and its rows in order."""
    rows = database.sql(f"SELECT * FROM {table} ORDER BY ALL")
    return [tuple(rows.columns), tuple(map(str, rows.types)), *rows.fetchall()]
