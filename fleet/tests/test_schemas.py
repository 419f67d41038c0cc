"""Real outputs and the kept samples, held against `heapfold schema` by an independent validator."""

import json
import os
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from support import FIXTURES, REPOSITORY, SHOP, heapfold

SCHEMAS = json.loads(heapfold("schema"))["schemas"]
COMMANDS = dict(line.split(": ") for line in (FIXTURES / "formats/commands.txt").read_text().splitlines())
SAMPLES = FIXTURES / "formats/1"


def assert_conforms(name: str, text: str) -> None:
    validator, findings = Draft202012Validator(SCHEMAS[name]), json.loads(text)
    validator.validate(findings)
    assert not validator.is_valid({"schema": 1})
    assert not validator.is_valid(findings | {"schema": 2})


def test_each_schema_is_valid_and_is_tested():
    for schema in SCHEMAS.values():
        Draft202012Validator.check_schema(schema)
    tested_elsewhere = {"status", "capture", "demo", "schema", "completions", "man", "budget", "tables"}
    assert {sample.split("-")[0] for sample in COMMANDS} | tested_elsewhere == SCHEMAS.keys()


@pytest.mark.parametrize("sample", COMMANDS)
def test_a_command_s_output_and_its_kept_sample_conform(tmp_path, sample):
    shutil.copy(SHOP, tmp_path / "app.hprof")
    arguments = [word.replace("FIXTURES", str(FIXTURES)) for word in COMMANDS[sample].split()]
    today = heapfold(*arguments, "--json", status=int(sample == "check"), folder=tmp_path)
    for text in (today, (SAMPLES / f"{sample}.json").read_text()):
        assert_conforms(sample.split("-")[0], text)


@pytest.mark.parametrize("arguments", [["demo"], ["schema"], ["completions", "bash"], ["man", "pages"]])
def test_the_output_of_a_command_that_reads_no_file_conforms(tmp_path, arguments):
    assert_conforms(arguments[0], heapfold(*arguments, "--json", folder=tmp_path))


def test_the_findings_on_a_damaged_dump_conform(tmp_path):
    (tmp_path / "cut.hprof.gz").write_bytes(SHOP.read_bytes()[:-50_000])
    assert_conforms("summary", heapfold(tmp_path / "cut.hprof.gz", "--json", status=4))


def test_the_findings_on_a_running_jvm_conform(tmp_path):
    tools = Path(os.environ["JAVA_HOME"], "bin")
    subprocess.run([tools / "javac", "-d", tmp_path, REPOSITORY / "lab/src/fixtures/Containers.java"], check=True)
    command = [tools / "java", "-cp", tmp_path, "Containers"]
    # The program ends when its input does.
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as jvm:
        assert jvm.stdout.readline() == b"ready\n"
        assert_conforms("status", heapfold("status", jvm.pid, "--json"))
        assert_conforms("capture", heapfold("capture", jvm.pid, "--output", tmp_path / "app.hprof", "--json"))


def test_budgets_conform_unless_a_key_is_misspelt():
    validator = Draft202012Validator(SCHEMAS["budget"])
    for text in (heapfold("check", SHOP, "--init"), (SAMPLES / "budget.toml").read_text()):
        validator.validate(tomllib.loads(text))
    assert not validator.is_valid({"max_heap_byte": 1})
