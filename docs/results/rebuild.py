"""Rewrites the tables, plots and summaries of results.md. scripts/results runs it."""

import argparse
import csv
import re
import subprocess
import sys

from findings import FINDINGS
from page import FIGURES, MARKS, PAGE, Block, Row, blocks, is_about_coq, markdown, with_body
from summaries import SUMMARIES

PROOFS = PAGE.parents[1] / "build/results-proofs"
SECONDS_FOR_A_PROOF = 300
OUT_OF_TIME = re.compile(r"limit of \d+ s|more than a day")
TOO_LONG = "Coq would take too long"


def run_table(arguments: list[str]) -> list[Row]:
    """The page says that every stable figure is proved, so anything less is an error."""
    command = ["attest", "table", *arguments, "--as", "csv"]
    print(" ".join(command), file=sys.stderr)
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    rows = list(csv.DictReader(printed.splitlines()))
    for row in rows:
        del row["construction"]
        row.pop("arith", None)
        if row.pop("status") != "proved":
            sys.exit(f"not proved: {row}")
    return rows


def with_marks(row: Row) -> Row:
    """One column names the figures that Coq has checked."""
    marks = {name: row[f"{name} checked by"] for name in FIGURES if f"{name} checked by" in row}
    checked = [name for name, by in marks.items() if by == "Coq"]
    figures = {name: cell for name, cell in row.items() if not is_about_coq(name)}
    return figures | {MARKS: "all" if checked == list(marks) else ", ".join(checked) or "none"}


def reasons(rows: list[Row]) -> str:
    found = {
        TOO_LONG if OUT_OF_TIME.search(reason) else reason.split(": ", 1)[1].split(";")[0]
        for row in rows
        for reason in row["why not Coq"].split(". ")
        if reason and not reason.startswith("tuned minimum")
    }
    return f"Where a figure is not checked: {'; '.join(sorted(found))}.\n\n" if found else ""


def rebuilt(table: Block) -> str:
    plot = f"results/{table.name}.svg"
    proving = ["--prove", str(PROOFS), "--coq-timeout", str(SECONDS_FOR_A_PROOF)]
    rows = run_table([*table.arguments, *proving, "--plot", str(PAGE.parent / plot)])
    shown = markdown([with_marks(row) for row in rows])
    return f"\n![The bits that {table.arguments[0]} needs]({plot})\n{shown}{reasons(rows)}"


def write_summaries() -> None:
    text = PAGE.read_text("utf-8")
    for name, summary in SUMMARIES.items():
        text = with_body(text, name, markdown(summary(blocks(text, "table"))))
    for name, finding in FINDINGS.items():
        text = with_body(text, name, finding(blocks(text, "table")))
    PAGE.write_text(text, "utf-8")


def main() -> None:
    tables = blocks(PAGE.read_text("utf-8"), "table")
    parser = argparse.ArgumentParser("scripts/results", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="TABLE", help=f"from {', '.join(tables)}")
    names = parser.parse_args().names or list(tables)
    if unknown := set(names) - set(tables):
        parser.error(f"there is no table {min(unknown)}; see --help")

    for name in names:
        body = rebuilt(tables[name])
        PAGE.write_text(with_body(PAGE.read_text("utf-8"), name, body), "utf-8")
    write_summaries()


if __name__ == "__main__":
    main()
