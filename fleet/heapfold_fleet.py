"""Runs heapfold on many heap dumps with Apache Spark, one task a dump, and ranks services and library fields.

The job holds no analysis. Each task runs `heapfold export` and passes its rows on, and even the tables' columns
come from `heapfold schema`. Start it with spark-submit; docs/fleet.md has the details.
"""

import argparse
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import Any

from pyspark import SparkFiles, StorageLevel, TaskContext
from pyspark.sql import DataFrame, Row, SparkSession
from pyspark.sql import functions as sql

Tables = dict[str, list[tuple[Any, ...]]]
Ended = subprocess.CompletedProcess[bytes]

TABLES = ("dumps", "classes", "fields")
SPARK_TYPES = {"integer": "bigint", "boolean": "boolean", "string": "string"}
DUMPS_PER_FILE = 200
ROWS_SHOWN = 20

# heapfold's exit statuses. A damaged dump still gives tables.
DONE, UNREADABLE, PARTIAL, UNWRITABLE = 0, 3, 4, 5

# What Spark or `heapfold export` leaves in a table's folder.
TABLE_FILE = re.compile(r"\.?(part-.*\.parquet|heapfold\.parquet|_SUCCESS|_(started|committed)_\w+)(\.crc)?")

SERVICE = "coalesce(nullif(regexp_extract(dump, :service, 1), ''), dump)"
RANKINGS = {
    "services": f"""
        SELECT {SERVICE} AS service, count(*) AS dumps, count(verdict) AS judged, sum(heap_bytes) AS heap_bytes,
               sum(heap_saved_bytes) AS heap_saved_bytes, sum(table_bytes) AS table_bytes, sum(net_bytes) AS net_bytes
        FROM dumps GROUP BY 1 ORDER BY net_bytes DESC NULLS LAST, service""",
    "library_fields": f"""
        SELECT owner, count(DISTINCT {SERVICE}) AS services, sum(strings) AS strings, sum(flag_bytes) AS flag_bytes,
               sum(fix_net_bytes) AS fix_net_bytes
        FROM fields WHERE advice <> 'none' GROUP BY owner HAVING services > 1 ORDER BY fix_net_bytes DESC, owner""",
}


class DumpError(Exception):
    """Why one dump gave no tables."""


class JobError(Exception):
    """Why the job wrote nothing: a message and an exit status."""


@dataclass(frozen=True)
class Task:
    """What an executor needs to turn one dump into rows."""

    binary: str
    memory: str
    hadoop_settings: str
    columns: dict[str, dict[str, str]]
    version: int

    def run(self, dump: str, jvm: Row) -> Tables:
        try:
            with tempfile.TemporaryDirectory() as folder:
                database = Path(folder, "tables.db")
                self.export(dump, jvm, database)
                with closing(sqlite3.connect(database)) as connection:
                    return {table: list(self.rows(connection, table, dump)) for table in TABLES}
        except DumpError as error:
            row = {"dump": dump, "schema": self.version, "complete": False, "error": str(error)}
            return {"dumps": [tuple(map(row.get, self.columns["dumps"]))], "classes": [], "fields": []}

    def rows(self, connection: sqlite3.Connection, table: str, dump: str) -> Iterator[tuple[Any, ...]]:
        is_boolean = [kind == "boolean" for kind in self.columns[table].values()]
        for row in connection.execute(f"SELECT * FROM {table}"):
            cells = [bool(cell) if boolean else cell for cell, boolean in zip(row, is_boolean, strict=True)]
            yield (dump, *cells[1:])

    def export(self, dump: str, jvm: Row, database: Path) -> None:
        context = TaskContext.get()
        options = [f"--sqlite={database}", f"--memory={self.memory}", f"--threads={context.cpus() if context else 1}"]
        command = [SparkFiles.get(self.binary), "export", *options]
        if os.path.isabs(dump):
            ended = subprocess.run([*command, dump], capture_output=True, check=False)
        else:
            ended = self.run_on_stream([*command, "-"], dump, jvm, database.parent)
        if ended.returncode not in (DONE, PARTIAL):
            error = re.search(r"^error: (.*)", ended.stderr.decode(errors="replace"), re.MULTILINE)
            cause = error[1] if error else f"heapfold ended with status {ended.returncode}"
            raise DumpError(cause.replace("standard input", dump, 1))

    def run_on_stream(self, command: list[str], dump: str, jvm: Row, scratch: Path) -> Ended:
        """Pipes a dump through Hadoop's own client, since Spark hands Python no file larger than 2 GB."""
        # The client will not start without this file on its class path.
        (scratch / "core-site.xml").write_text("<configuration/>")
        class_path = os.pathsep.join([jvm.class_path, f"{SparkFiles.getRootDirectory()}/*", "./*", str(scratch)])
        # The settings may hold credentials, so their file has no name.
        with tempfile.TemporaryFile() as settings, tempfile.TemporaryFile() as log:
            settings.write(self.hadoop_settings.encode())
            settings.flush()
            cat = [f"{jvm.home}/bin/java", "-Xmx256m", "-cp", class_path, "org.apache.hadoop.fs.FsShell"]
            cat += ["-conf", f"/dev/fd/{settings.fileno()}", "-cat", re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", dump)]
            with subprocess.Popen(cat, stdout=subprocess.PIPE, stderr=log, pass_fds=[settings.fileno()]) as reader:
                ended = subprocess.run(command, stdin=reader.stdout, capture_output=True, check=False)
            log.seek(0)
            lines = log.read().decode(errors="replace").splitlines()
        cause = next((line for line in lines if re.match("-?cat: |Exception|Error", line)), "Hadoop's client failed")
        # Where heapfold stopped reading first, its own error is the cause.
        if reader.returncode != 0 and "Unable to write to output stream" not in cause:
            raise DumpError(f"cannot read {dump}: {cause.removeprefix('cat: ')}")
        return ended


class Files:
    """The driver's way to every file system that Spark reads."""

    def __init__(self, spark: SparkSession) -> None:
        assert spark.sparkContext._jvm, "a classic session has a JVM"
        self.jvm = spark.sparkContext._jvm
        self.settings = spark._jsparkSession.sessionState().newHadoopConf()
        self.path_class = self.jvm.org.apache.hadoop.fs.Path

    def settings_as_xml(self) -> str:
        text = self.jvm.java.io.StringWriter()
        self.settings.writeXml(text)
        return str(text.toString())

    def locate(self, name: str) -> tuple[Any, Any]:
        path = self.path_class(name)
        return path.getFileSystem(self.settings), path

    def full_name(self, name: str) -> str:
        """A URI, or for a local file its absolute path."""
        system, path = self.locate(name)
        return str(system.makeQualified(path).toString()).removeprefix("file:")

    def matching(self, pattern: str) -> list[str]:
        """The files that a glob matches. With none, it is taken as a name, so that it shows up as a row."""
        system, path = self.locate(pattern)
        matches = [status for status in system.globStatus(path) or [] if not status.isDirectory()]
        return [status.getPath().toString() for status in matches] or [pattern]

    def refuse_other_files(self, folder: str) -> None:
        system, path = self.locate(folder)
        for status in system.listStatus(path) if system.exists(path) else []:
            if status.isDirectory() or not TABLE_FILE.fullmatch(status.getPath().getName()):
                message = f"cannot replace {folder}: {status.getPath().toString()} is no part of a table"
                raise JobError(f"{message}; choose another --output", UNWRITABLE)

    def replace(self, old: str, new: str) -> None:
        self.refuse_other_files(old)
        self.remove(old)
        system, path = self.locate(old)
        if not system.rename(self.path_class(new), path):
            raise JobError(f"cannot rename {new} to {old}; run the job again", UNWRITABLE)

    def remove(self, folder: str) -> None:
        system, path = self.locate(folder)
        system.delete(path, True)


def plan_task(spark: SparkSession, files: Files, options: argparse.Namespace) -> Task:
    """Ships the binary, and asks it on an executor for its tables. So one that cannot run there fails at once."""
    spark.sparkContext.addFile(options.heapfold)
    binary = os.path.basename(options.heapfold)
    probe = spark.sparkContext.parallelize([binary], 1)
    schema = json.loads(
        probe.map(lambda name: subprocess.check_output([SparkFiles.get(name), "schema", "tables"])).first()
    )
    rows = {table: schema["properties"][table]["items"] for table in TABLES}

    def spark_type(column: dict[str, Any]) -> str:
        return SPARK_TYPES[column["type"] if isinstance(column["type"], str) else column["type"][0]]

    columns = {table: {it: spark_type(row["properties"][it]) for it in row["required"]} for table, row in rows.items()}
    version = rows["dumps"]["properties"]["schema"]["const"]
    return Task(binary, options.memory, files.settings_as_xml(), columns, version)


def export(spark: SparkSession, task: Task, dumps: list[str]) -> dict[str, DataFrame]:
    names = spark.sparkContext.broadcast(dumps)
    # `reflect` runs in the executor's JVM, whose Java and class path can read what Spark can.
    jvms = spark.range(len(dumps), numPartitions=len(dumps)).selectExpr(
        "id",
        "reflect('java.lang.System', 'getProperty', 'java.home') AS home",
        "reflect('java.lang.System', 'getProperty', 'java.class.path') AS class_path",
    )
    results = jvms.rdd.map(lambda jvm: task.run(names.value[jvm.id], jvm)).persist(StorageLevel.DISK_ONLY)
    # This is also the step that runs the tasks, before `coalesce` can merge them.
    if not results.filter(itemgetter("classes")).count():
        first = dict(zip(task.columns["dumps"], results.first()["dumps"][0], strict=True))
        raise JobError(f"no dump could be read; the first error is {first['error']!r}", UNREADABLE)
    merged = results.coalesce(1 + len(dumps) // DUMPS_PER_FILE)
    ddl = {table: ", ".join(f"`{name}` {kind}" for name, kind in it.items()) for table, it in task.columns.items()}
    return {table: spark.createDataFrame(merged.flatMap(itemgetter(table)), ddl[table]) for table in TABLES}


def show(title: str, table: DataFrame) -> None:
    """Prints the first rows. Names come from dumps, so their control characters never reach the terminal."""
    safe = {name: sql.regexp_replace(name, r"[\p{Cc}\p{Cf}]", "?") for name, kind in table.dtypes if kind == "string"}
    print(title)
    table.limit(ROWS_SHOWN).withColumns(safe).show(ROWS_SHOWN, truncate=False)


def run(spark: SparkSession, options: argparse.Namespace) -> None:
    files, output = Files(spark), options.output.rstrip("/")
    for table in (*TABLES, *RANKINGS):
        files.refuse_other_files(f"{output}/{table}")
    # A faulty --service fails here, before the work.
    spark.sql(f"SELECT {SERVICE} FROM VALUES ('') AS dumps(dump)", {"service": options.service}).collect()

    named = [name for pattern in options.dumps for name in files.matching(pattern)]
    listed = [line.value.strip() for line in spark.read.text(options.list).collect()] if options.list else []
    dumps = sorted({files.full_name(name) for name in named + listed if name})
    if not dumps:
        raise JobError(f"{options.list} names no dump", UNREADABLE)
    tables = export(spark, plan_task(spark, files, options), dumps)

    # The old tables stay until all the new ones are written.
    drafts = f"{output}/_drafts-{spark.sparkContext.applicationId}"
    try:
        for name, rows in tables.items():
            rows.write.parquet(f"{drafts}/{name}", mode="overwrite")
            spark.read.parquet(f"{drafts}/{name}").createOrReplaceTempView(name)
        for name, query in RANKINGS.items():
            spark.sql(query, {"service": options.service}).coalesce(1).write.parquet(f"{drafts}/{name}", "overwrite")
            show(name, spark.read.parquet(f"{drafts}/{name}"))
        problems = "SELECT dump, coalesce(error, damage) AS problem FROM dumps WHERE NOT complete ORDER BY dump"
        show("dumps that are unreadable or damaged", spark.sql(problems))
        for name in (*TABLES, *RANKINGS):
            files.replace(f"{output}/{name}", f"{drafts}/{name}")
    finally:
        files.remove(drafts)


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("dumps", nargs="*", metavar="DUMP", help="a dump or a quoted glob, on any file system")
    parser.add_argument("--list", metavar="FILE", help="a UTF-8 file that names one dump on each line")
    parser.add_argument("--output", required=True, metavar="DIR", help="the folder whose tables are replaced")
    parser.add_argument("--heapfold", default=shutil.which("heapfold"), metavar="FILE", help="the binary to ship")
    parser.add_argument("--memory", default="2GiB", metavar="SIZE", help="for each task; 2GiB by default")
    parser.add_argument("--service", default="(.*)", metavar="REGEX", help="its first group finds a path's service")
    options = parser.parse_args(arguments)
    if not (options.dumps or options.list):
        parser.error("name dumps, or a --list of them")
    if not options.heapfold:
        parser.error("heapfold is not on the PATH; name a build for the executors with --heapfold")
    return options


def main() -> int:
    options = parse(sys.argv[1:])
    with SparkSession.builder.appName("heapfold").getOrCreate() as spark:
        try:
            run(spark, options)
        except JobError as error:
            message, status = error.args
            print(f"error: {message}", file=sys.stderr)
            return int(status)
    return DONE


if __name__ == "__main__":
    sys.exit(main())
