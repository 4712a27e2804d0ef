"""Stress-test studies. Each function writes one into an empty directory."""

from collections.abc import Callable
from pathlib import Path


def _render_spec(columns: list[str], delivered: list[str], extra_yaml: str = "") -> str:
    return (
        'yamaa: "1.0"\ntype: spec\ndomain: ADXX\nkeys: [ID]\ninput: {RAW: raw.csv}\n'
        f"output: {{path: adxx.csv, columns: [{', '.join(['ID', *delivered])}]}}\n"
        "columns:\n  - {name: ID, type: int, label: Identifier, derivation: RAW.ID}\n"
        + "".join(f"  - {{{column}}}\n" for column in columns)
        + extra_yaml
    )


def write_wide_dataset(directory: Path) -> None:
    flag = 'name: V{0}, type: str, label: Flag {0}, derivation: {{flag: "ID > {0} OR ID < 0"}}'
    columns = [flag.format(index) for index in range(1000)]
    (directory / "spec.yaml").write_text(
        _render_spec(columns, [f"V{index}" for index in range(1000)])
    )


def write_many_templates(directory: Path) -> None:
    shared = [f"name: V{index}, type: float, derivation: AVAL * {index}" for index in range(30)]
    columns = ["name: PARAMCD, type: str", "name: AVAL, type: float", *shared]
    rows = "".join(
        f"  - id: t{index}\n    filter: RAW.F{index} IS NOT NULL\n"
        f"    derivations: {{PARAMCD: \"'P{index}'\", AVAL: RAW.F{index}}}\n"
        for index in range(300)
    )
    delivered = ["PARAMCD", "AVAL", *(f"V{index}" for index in range(30))]
    (directory / "spec.yaml").write_text(_render_spec(columns, delivered, f"rows:\n{rows}"))


def write_wide_templates(directory: Path) -> None:
    """Write 300 templates that each derive 200 variables, which gives 60,000 distinct methods."""
    names = [f"V{index}" for index in range(200)]
    columns = ["name: PARAMCD, type: str", *(f"name: {name}, type: float" for name in names)]
    rows = "".join(
        f"  - id: t{number}\n    filter: RAW.F{number} IS NOT NULL\n"
        f"    derivations:\n      PARAMCD: \"'P{number}'\"\n"
        + "".join(f"      {name}: ID * {number} + {index}\n" for index, name in enumerate(names))
        for number in range(300)
    )
    (directory / "spec.yaml").write_text(
        _render_spec(columns, ["PARAMCD", *names], f"rows:\n{rows}")
    )


def write_large_codelist(directory: Path) -> None:
    column = "name: TERM, type: str, derivation: RAW.TERM, submission: {codelist: TERMS}"
    (directory / "spec.yaml").write_text(_render_spec([column], ["TERM"]))
    terms = "".join(
        f"          - {{value: T{index}, decode: Term {index}}}\n" for index in range(20_000)
    )
    (directory / "project.yaml").write_text(
        'yamaa: "1.0"\ntype: project\nadam: {specs: [spec.yaml]}\ncodelists:\n'
        f"  - codelists:\n      - id: TERMS\n        name: Terms\n        items:\n{terms}"
    )


def write_large_recode(directory: Path) -> None:
    column = "name: TERM, type: str, derivation: {mapping: {source: RAW.TERM, dict: terms.yaml}}"
    (directory / "spec.yaml").write_text(_render_spec([column], ["TERM"]))
    (directory / "terms.yaml").write_text(
        "".join(f"raw {index}: TERM {index}\n" for index in range(5000))
    )


def _render_chain(increment: int, delivered_step: int) -> str:
    steps = [
        f"name: V{index + 1}, type: int, derivation: V{index} + {increment}"
        for index in range(2000)
    ]
    delivered = [f"V{index}" for index in range(delivered_step, 2001, delivered_step)]
    return _render_spec(["name: V0, type: int, derivation: ID", *steps], delivered)


def write_long_chain(directory: Path) -> None:
    (directory / "spec.yaml").write_text(_render_chain(increment=1, delivered_step=100))


def write_delivered_chain(directory: Path, increment: int) -> None:
    (directory / "spec.yaml").write_text(_render_chain(increment, delivered_step=1))


def write_many_studies(directory: Path) -> None:
    columns = [
        f"name: V{index}, type: float, label: Value {index}, derivation: ID * {index}"
        for index in range(10)
    ]
    for number in range(500):
        (directory / f"study{number}").mkdir()
        text = _render_spec(columns, [f"V{index}" for index in range(10)])
        (directory / f"study{number}" / "spec.yaml").write_text(text)


def write_large_input(directory: Path) -> None:
    (directory / "spec.yaml").write_text(_render_spec([], []))
    (directory / "yamaa-docs.yaml").write_text("with_data: true\n")
    block = "".join(
        f"{index},S-{index:06},some collected text,2026-01-31\n" for index in range(25_000)
    )
    with (directory / "raw.csv").open("w") as file:
        file.write("ID,USUBJID,TERM,DATE\n")
        file.writelines(block for _ in range(10**9 // len(block)))


SHAPES: dict[str, Callable[[Path], None]] = {
    "1,000 variables in one dataset": write_wide_dataset,
    "300 row templates": write_many_templates,
    "300 row templates by 200 variables": write_wide_templates,
    "a 20,000-term codelist": write_large_codelist,
    "a 5,000-pair recode": write_large_recode,
    "a chain of 2,000 working variables": write_long_chain,
    "500 small studies": write_many_studies,
    "a 1 GB input with data shown": write_large_input,
}
