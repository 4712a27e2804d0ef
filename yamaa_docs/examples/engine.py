"""Evaluation of scenarios by the yamaa engine, in a temporary directory."""

import csv
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, time
from itertools import batched
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

lazy import yamaa

from ..model.operations import ODM_KEY_FIELDS
from .results import NamedValue, Outcome, Record, Value
from .scenarios import Scenario
from .slices import Content, NoExamplesError, RowMode, Slice
from .spec_writer import CASE, DRIVER, ROW, SliceWriter, get_file_name, get_input_name, write_spec

_BATCH_SIZE = 16
"""Compiling a spec has a fixed cost, but each stop reruns all slices of the batch."""
_STOP_PHASES = frozenset({"convert", "derivation", "impute", "join", "mapping", "row_construction"})
_PREFIX_PATTERN = re.compile(r"columns\.(X\d+_)")
_ESCAPED_PATTERN = re.compile(r"[^ -~]")


class Evaluation(NamedTuple):
    outcome: Outcome
    branches: tuple[tuple[str, tuple[int, ...]], ...] = ()
    """Each column that is a `case`, with the path of a branch that it took."""
    shown_values: tuple[NamedValue, ...] = ()


@dataclass(eq=False)
class Job:
    slice: Slice
    types: dict[str, str]
    scenarios: Sequence[Scenario]
    evaluations: dict[int, Evaluation] = field(default_factory=dict)
    """By index in `scenarios`. Set by `run_jobs`, unless it sets `reason`."""
    reason: str | None = None


type _Member = tuple[Job, SliceWriter]


def get_engine_version() -> str:
    return yamaa.__version__


def run_jobs(jobs: Iterable[Job]) -> None:
    """Evaluate every scenario of `jobs`. Slices that read no records share runs."""
    scalar_members: list[_Member] = []
    batches: list[Sequence[_Member]] = []
    for index, job in enumerate(jobs):
        try:
            member = (job, SliceWriter(job.slice, f"X{index}_", job.types))
        except NoExamplesError as error:
            job.reason = str(error)
            continue
        if job.slice.record_sets or job.slice.mode is not RowMode.PER_KEY:
            batches.append([member])
        else:
            scalar_members.append(member)
    scalar_members.sort(key=lambda member: len(member[0].scenarios))
    batches += batched(scalar_members, _BATCH_SIZE, strict=False)
    with TemporaryDirectory(prefix="yamaa-docs-") as directory:
        for batch in batches:
            _BatchRunner(Path(directory), batch).run_batch()


class _BatchRunner:
    """Runs one spec. The engine compiles it once, so a rerun costs about a tenth of the first."""

    def __init__(self, directory: Path, members: Sequence[_Member]) -> None:
        self._directory = directory
        self._members = members
        path = directory / "spec.yaml"
        spec = json.dumps(write_spec([writer for _, writer in members]), ensure_ascii=False)
        # yamaa reads only ASCII, and does not combine the surrogate pairs of JSON's escapes.
        path.write_text(_ESCAPED_PATTERN.sub(lambda match: f"\\U{ord(match[0]):08x}", spec))
        self._spec = yamaa.spec(path)

    def run_batch(self) -> None:
        self._run_scenarios([_list_pending_indexes(job) for job, _ in self._members])

    def _run_scenarios(self, indexes: list[list[int]]) -> None:
        """Evaluate the scenarios at `indexes`, which has one list for each member."""
        while all(indexes):
            self._write_inputs(indexes)
            run = self._spec.run()
            if run.output is not None:
                self._store_output(run.output.to_pylist(), indexes)
                return
            issue = next(row for row in run.issues.to_pylist() if row["severity"] == "error")
            position = self._locate_stop(issue, indexes)
            if position is None:
                self._split_run(issue, indexes)
                return
            member_index, case_index = position
            outcome = Outcome(stop_condition=str(issue["condition"]))
            scenario_index = indexes[member_index].pop(case_index)
            self._members[member_index][0].evaluations[scenario_index] = Evaluation(outcome)
        remaining = [member for member, own in zip(self._members, indexes, strict=True) if own]
        if remaining:
            _BatchRunner(self._directory, remaining).run_batch()

    def _find_member_index(self, issue: dict[str, Any]) -> int | None:
        if len(self._members) == 1:
            return 0
        prefixes = [writer.prefix for _, writer in self._members]
        match = _PREFIX_PATTERN.match("".join(issue["spec_paths"] or ()))
        return prefixes.index(match[1]) if match else None

    def _locate_stop(
        self, issue: dict[str, Any], indexes: list[list[int]]
    ) -> tuple[int, int] | None:
        """Return the member and the case that stopped the run, if `issue` identifies them."""
        member_index = self._find_member_index(issue)
        if not _is_stop(issue) or member_index is None:
            return None
        case_count = len(indexes[member_index])
        keys = json.loads(issue["context"] or "{}").get("keys")
        if keys and isinstance(keys[0], dict) and keys[0].get(CASE):
            return member_index, int(keys[0][CASE]) % case_count
        return (member_index, 0) if case_count == 1 else None

    def _split_run(self, issue: dict[str, Any], indexes: list[list[int]]) -> None:
        """Isolate the cause of `issue` by bisecting the members, and then the scenarios."""
        members = list(self._members)
        if len(members) > 1:
            member_index = self._find_member_index(issue)
            if member_index is None:
                parts = [members[::2], members[1::2]]
            else:
                parts = [[members.pop(member_index)], members]
            for part in parts:
                _BatchRunner(self._directory, part).run_batch()
        elif _is_stop(issue):
            middle = len(indexes[0]) // 2
            self._run_scenarios([indexes[0][:middle]])
            self._run_scenarios([indexes[0][middle:]])
        else:
            members[0][0].reason = _format_rejection(issue)

    def _write_inputs(self, indexes: list[list[int]]) -> None:
        """Write case `n` of each member to the same driver records, repeating short lists."""
        first_job, first_writer = self._members[0]
        shares_row = first_job.slice.driver is not None
        header = [*writer.driver_fields.values() for _, writer in self._members]
        constant_fields = [
            name for name in ODM_KEY_FIELDS if first_job.slice.reads_odm and name not in header
        ]
        tables: dict[str, list[list[Content]]] = {DRIVER: [[CASE, ROW, *header, *constant_fields]]}
        for source, fields in first_writer.record_fields.items():
            tables[get_input_name(source)] = [[CASE, *fields.values()]]
        for case in range(max(map(len, indexes))):
            scenarios = [
                job.scenarios[own[case % len(own)]]
                for (job, _), own in zip(self._members, indexes, strict=True)
            ]
            for row_index in range(len(scenarios[0].rows)):
                cells: list[Content] = [case, 0 if shares_row else row_index]
                for (_, writer), scenario in zip(self._members, scenarios, strict=True):
                    cells += map(scenario.rows[row_index].get, writer.driver_fields)
                tables[DRIVER].append(cells + [case] * len(constant_fields))
            for source, values in scenarios[0].records:
                if source in first_writer.record_fields:
                    labels = first_writer.record_fields[source]
                    tables[get_input_name(source)].append([case, *map(values.get, labels)])
        for name, rows in tables.items():
            with (self._directory / get_file_name(name)).open(
                "w", encoding="utf-8", newline=""
            ) as file:
                csv.writer(file, lineterminator="\n").writerows(rows)

    def _store_output(self, rows: list[dict[str, Any]], indexes: list[list[int]]) -> None:
        rows_by_case: dict[int, list[dict[str, Any]]] = {}
        for row in rows:
            rows_by_case.setdefault(int(row[CASE]), []).append(row)
        for (job, writer), own in zip(self._members, indexes, strict=True):
            for case, index in enumerate(own):
                job.evaluations[index] = _read_evaluation(writer, rows_by_case.get(case, []))


def _is_stop(issue: dict[str, Any]) -> bool:
    """Return whether the values of a case caused `issue`, rather than the spec or its files."""
    return issue["phase"] in _STOP_PHASES or issue["condition"] == "invalid_date_text"


def _list_pending_indexes(job: Job) -> list[int]:
    return [index for index in range(len(job.scenarios)) if index not in job.evaluations]


def _read_evaluation(writer: SliceWriter, rows: list[dict[str, Any]]) -> Evaluation:
    def read_value(row: dict[str, Any], name: str) -> Value:
        content = row[writer.get_column_name(name)]
        if isinstance(content, date | time):
            content = content.isoformat()
        return Value(content, writer.get_column_type(name))

    def read_values(row: dict[str, Any], names: list[str]) -> tuple[NamedValue, ...]:
        return tuple(NamedValue(name, read_value(row, name)) for name in names)

    rule_slice = writer.slice
    branches = tuple(
        (name, tuple(map(int, row[column].split())))
        for name in rule_slice.columns
        if (column := writer.get_branch_column_name(name)) in writer.columns
        for row in rows
    )
    if rule_slice.kind != "variable":
        records = tuple(Record("", read_values(row, rule_slice.outputs)) for row in rows)
        return Evaluation(Outcome(rows=records), branches)
    outcome = Outcome(tuple(read_value(row, rule_slice.outputs[0]) for row in rows))
    shown_values = read_values(rows[0], rule_slice.shown_columns) if len(rows) == 1 else ()
    return Evaluation(outcome, branches, shown_values)


def _format_rejection(issue: dict[str, Any]) -> str:
    """Return the reason for `issue`, without its message, which names temporary files."""
    problem = issue["condition"].replace("_", " ")
    keyword = "".join(issue["spec_paths"] or ()).rpartition(".")[2]
    suffix = f": {keyword}" if keyword.islower() and problem.startswith("unknown") else ""
    return f"yamaa {get_engine_version()} cannot run it ({problem}{suffix})"
