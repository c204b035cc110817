"""docs/results.md against the program."""

import csv
import json
import re
import subprocess

import pytest
from findings import arithmetics, best_rows
from manual import runs
from page import MARKS, PAGE, blocks, is_about_coq, markdown, parameters_of, with_body
from rebuild import TOO_LONG
from summaries import SUMMARIES

TEXT = PAGE.read_text()
TABLES = blocks(TEXT, "table")


def printed_by(*words):
    return subprocess.run(["attest", *words], capture_output=True, text=True, check=True).stdout


def expect_row(table, row, *flags):
    tune = ["--tune"] if "tuned p" in row else []
    arith = table.arguments[-2:] if "--arith" in table.arguments else []
    words = ["table", table.arguments[0], *parameters_of(row), *tune, *arith, *flags, "--as", "csv"]
    (found,) = csv.DictReader(printed_by(*words).splitlines())
    assert (found.pop("construction"), found.pop("status")) == (table.arguments[0], "proved")
    assert found.pop("arith", None) == (arith[1] if arith else None)
    figures = {name: cell for name, cell in found.items() if not is_about_coq(name)}
    assert row == {name: row[name] for name in (MARKS, "theorem F") if name in row} | figures
    return found


@pytest.mark.parametrize("name", TABLES)
def test_the_smallest_rows_of_each_table(name):
    for row in TABLES[name].rows[:2]:
        expect_row(TABLES[name], row)


@pytest.mark.parametrize("name", ["match2", "match3-deep", "directed-cycle3"])
def test_some_of_the_largest_rows(name):
    expect_row(TABLES[name], TABLES[name].rows[-1])


def test_a_row_that_is_credited_to_coq(tmp_path):
    table = TABLES["match2"]
    assert table.rows[0][MARKS] == "all"
    found = expect_row(table, table.rows[0], "--prove", tmp_path)
    assert found["least checked by"] == found["stable checked by"] == "Coq"


def test_the_summaries_follow_from_the_tables():
    shown = {name: block.body for name, block in blocks(TEXT, "summary").items()}
    assert shown == {name: markdown(summary(TABLES)) for name, summary in SUMMARIES.items()}


def test_the_findings_are_those_of_the_program():
    shown = blocks(TEXT, "finding")
    assert shown["best_weights"].rows == best_rows(TABLES)
    assert shown["arithmetics"].body == arithmetics(TABLES)


def test_every_construction_has_a_table_and_is_tuned_if_it_can_be():
    for construction in json.loads(printed_by("list", "--json"))["constructions"]:
        own = [each for each in TABLES.values() if each.arguments[0] == construction["name"]]
        has_temperature = any(each["name"] == "c" for each in construction["parameters"])
        assert own and any("--tune" in each.arguments for each in own) == has_temperature


def without_marks(text):
    """Which further proofs end in time depends on the machine."""
    text = with_body(text, "coverage", "")
    text = text.replace(f"Where a figure is not checked: {TOO_LONG}.\n\n", "")
    return re.sub(r"(all|none|(least|stable|tuned|, )+) \|$", "", text, flags=re.M)


@pytest.mark.slow
@runs("docs/results.md", "scripts/results")
def test_the_script_rebuilds_the_same_page(commands, shell, clone):
    page = clone / "docs/results.md"
    committed = page.read_text()
    page.write_text("".join(line for line in committed.splitlines(True) if line[0] != "|"))
    shell(commands, clone)
    rebuilt = page.read_text()
    assert without_marks(rebuilt) == without_marks(committed)
    for name, table in blocks(rebuilt, "table").items():
        for row, again in zip(TABLES[name].rows, table.rows, strict=True):
            assert again[MARKS] == "all" or {*row[MARKS].split(", ")} <= {
                "none",
                *again[MARKS].split(", "),
            }
