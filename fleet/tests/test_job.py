"""The job on real Spark, with a master, a worker and an executor in processes of their own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pyspark
import pytest
from support import CONTAINERS, HEAPFOLD, REPOSITORY, SHOP, contents, heapfold, open_parquet, unpacked

TABLES = ("dumps", "classes", "fields")


def submit(folder: Path, *arguments: object, master: str = "local-cluster[1,2,1024]") -> subprocess.CompletedProcess:
    """Runs the job. Hadoop's viewfs shows the dumps as a file system that only Spark's settings lead to."""
    settings = {
        "spark.ui.enabled": "false",
        "spark.log.level": "ERROR",
        "spark.sql.shuffle.partitions": 2,
        "spark.hadoop.fs.viewfs.mounttable.store.link./dumps": (folder / "dumps").as_uri(),
    }
    command = ["spark-submit", "--master", master, *(f"--conf={key}={value}" for key, value in settings.items())]
    command += [REPOSITORY / "fleet/heapfold_fleet.py", "--heapfold", HEAPFOLD, *map(str, arguments)]
    environment = {
        "SPARK_HOME": os.path.dirname(pyspark.__file__),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_SCALA_VERSION": "2.13",
        "PYSPARK_PYTHON": sys.executable,
        # These JVMs are short-lived, so the optimising compiler would only take the tests' CPU.
        "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    }
    environment = os.environ | environment
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)


@pytest.fixture
def dumps(tmp_path) -> list[Path]:
    """Three services. One of their dumps is cut short, and one is no dump."""
    shop = unpacked(SHOP)
    files = {
        "orders/a [1].hprof": shop,
        "orders/b.hprof.gz": SHOP.read_bytes(),
        "search/a.hprof": shop.replace(b"category", b"\x1b[2J|'--"),
        "search/cut.hprof": shop[:-100_000],
        "billing/a.hprof.gz": CONTAINERS[0].read_bytes(),
        "billing/wrong.hprof": b"a line of some log\n" * 100_000,
    }
    for name, data in files.items():
        (tmp_path / "dumps" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "dumps" / name).write_bytes(data)
    return [tmp_path / "dumps" / name for name in files]


def test_the_job_writes_what_export_does_and_a_rerun_duplicates_nothing(tmp_path, dumps):
    output, lost = tmp_path / "tables", tmp_path / "dumps/billing/lost.hprof"
    heapfold("export", *dumps, lost, "--parquet", tmp_path / "expected", status=4)
    expected = open_parquet(tmp_path / "expected")

    job = submit(tmp_path, "dumps/*/*", dumps[1], lost, "--output", output, "--service", "/dumps/([^/]+)/")
    assert job.returncode == 0, job.stdout + job.stderr
    assert "\x1b" not in job.stdout
    tables = open_parquet(output)
    for table in TABLES:
        assert contents(tables, table) == contents(expected, table)
    ((net_bytes,),) = expected.sql("SELECT net_bytes FROM dumps WHERE dump LIKE '%b.hprof.gz'").fetchall()
    services = tables.sql("SELECT service, dumps, judged, net_bytes FROM services").fetchall()
    assert services[:2] == [("orders", 2, 2, 2 * net_bytes), ("search", 2, 1, net_bytes)]
    assert services[2][:3] == ("billing", 3, 1)
    assert tables.sql("SELECT owner, services FROM library_fields").fetchall()[0] == ("com.shop.Product.category", 2)

    # The rerun streams some of the same dumps, from a list as Notepad saves it.
    local, remote = str(tmp_path / "dumps"), "viewfs://store/dumps"
    streamed = [str(dump) for dump in (dumps[0], dumps[1], dumps[5])]
    names = [name.replace(local, remote) for name in (*streamed, str(lost))]
    (tmp_path / "list.txt").write_bytes("\r\n".join([*names, ""]).encode("utf-8-sig"))
    job = submit(tmp_path, "--list", "list.txt", f"{remote}/orders/b*", "--output", output)
    assert job.returncode == 0, job.stdout + job.stderr
    tables = open_parquet(output)
    for table in TABLES:
        rows = [row for row in contents(tables, table)[2:] if row[0] != names[-1]]
        renamed = [tuple(it.replace(remote, local) if isinstance(it, str) else it for it in row) for row in rows]
        assert renamed == [row for row in contents(expected, table) if row[0] in streamed]
    assert "No such file" in tables.execute("SELECT error FROM dumps WHERE dump = ?", names[-1:]).fetchone()[0]
    assert sorted(os.listdir(output)) == sorted([*TABLES, "services", "library_fields"])


def test_a_folder_of_dumps_is_never_replaced_by_the_table_of_that_name(tmp_path):
    (tmp_path / "dumps").mkdir()
    dump = Path(shutil.copy(SHOP, tmp_path / "dumps"))
    job = submit(tmp_path, dump, "--output", tmp_path, master="local[1]")
    assert (job.returncode, dump.read_bytes()) == (5, SHOP.read_bytes())
    assert "is no part of a table" in job.stdout + job.stderr
