"""Run one spec on the installed yamaa engine and return the result as plain data.

As a script, `engine_runner.py ENTRY DOMAIN` prints the result as JSON, so that an older engine
can run in a separate environment.
"""

import csv
import json
import sys
from pathlib import Path

import yamaa


def to_records(table):
    # yamaa 0.5.0 returns Polars frames.
    return table.to_dicts() if hasattr(table, "to_dicts") else table.to_pylist()


def list_warning_conditions(result):
    report = [] if result.report is None else to_records(result.report)
    return sorted({line["CONDITION"] for line in report if line["SEVERITY"] == "warning"} - {None})


def run_spec(entry, domain):
    entry = Path(entry)
    if entry.name == "project.yaml":
        result = yamaa.project(entry).spec(domain).run()
    else:
        result = yamaa.spec(entry).run()
    outcome = {"issues": to_records(result.issues), "rows": None, "written": None, "warnings": []}
    if result.output is not None:
        outcome["rows"] = to_records(result.output)
        outcome["warnings"] = list_warning_conditions(result)
        result.save()
        output_path = entry.with_name("out.csv")
        if output_path.exists():
            with output_path.open(encoding="utf-8", newline="") as file:
                outcome["written"] = list(csv.DictReader(file))
    return json.loads(json.dumps(outcome, default=lambda value: value.isoformat()))


if __name__ == "__main__":
    print(json.dumps(run_spec(*sys.argv[1:])))
