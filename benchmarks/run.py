"""Time yamaa-docs on synthetic studies from make_study.py. Linux only.

    python benchmarks/run.py [stages] [targets] [commands] [shapes] [standards]
                             [--seed N] [--repeat N]

`stages` times one build by stage and format. `targets` times whole processes side by side with
the yamaa engine, and needs the `test` extra. `commands` times every command, format and Python
call on a small and a large study. `shapes` times stress-test studies and the corpus.
`standards` measures the CPU time that a 45,000-term terminology adds to `check --submission`.
"""

import argparse
import compileall
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from commands import time_commands
from replicas import write_replicated_study
from shapes import SHAPES, write_delivered_chain
from timing import SHARED, Benchmark, restrict_to_one_core

lazy import yamaa_docs

ENGINE_RUN = "import yamaa; yamaa.project('project.yaml').run().save()"
ENGINE_SUBMISSION = "import yamaa; yamaa.project('project.yaml').submission().save()"
STYLESHEET = """
from defineutils.definehtml import DefineHtml
for section in ("sdtm", "adam"):
    DefineHtml(f"{section}/define.xml").transform_to_html_file(f"{section}/define.html")
"""
LIBRARIES = "import yaml, jinja2, openpyxl, lxml.etree, markdown_it"


def report_stages(benchmark: Benchmark) -> None:
    study, formats = benchmark.generate_study("stages"), ["md", "html", "xlsx", "define", "p21"]
    timestamps: list[tuple[str, float]] = []
    yamaa_docs.build(
        study,
        benchmark.output_directory,
        formats,
        on_stage=lambda name: timestamps.append((name, time.perf_counter())),
    )
    timestamps.append(("", time.perf_counter()))
    print("| Stage | Seconds |\n|---|---|")
    for (name, start), (_, end) in pairwise(timestamps):
        print(f"| {name} | {end - start:.2f} |")


def report_targets(benchmark: Benchmark) -> None:
    def print_row(scenario: str, seconds: float, baseline: str, baseline_seconds: float) -> None:
        ratio = seconds / baseline_seconds
        print(f"| {scenario} | {seconds:.2f} | {baseline} | {baseline_seconds:.2f} | {ratio:.2f} |")

    study, engine_study = benchmark.generate_study("study"), benchmark.generate_study("engine")
    peer_steps = (ENGINE_RUN, ENGINE_SUBMISSION, STYLESHEET)
    peer_name = "engine run, submission and stylesheet"
    peer_seconds = {code: benchmark.time_python(code, engine_study) for code in peer_steps}
    print("| Scenario | Time (s) | Baseline | Baseline time (s) | Ratio |\n|---|---|---|---|---|")
    default_seconds = benchmark.time_build(study)
    print_row("default build", default_seconds, peer_name, sum(peer_seconds.values()))
    with restrict_to_one_core():
        print_row(
            "default build on one core",
            benchmark.time_build(study),
            f"{peer_name} on one core",
            sum(benchmark.time_python(code, engine_study) for code in peer_steps),
        )
    print_row(
        "`--format define`",
        benchmark.time_build(study, "--format=define"),
        "engine submission",
        peer_seconds[ENGINE_SUBMISSION],
    )
    small_spec_seconds = benchmark.time_build(
        SHARED / "corpus" / "benchmarks" / "sdtm-lb-compartments"
    )
    print_row(
        "one small spec",
        small_spec_seconds,
        "importing five libraries",
        benchmark.time_python(LIBRARIES, study),
    )
    large_study = benchmark.generate_study("large", "--datasets=200", "--variables=150")
    # Nested, since the data paths lead upwards, and a build searches there for their producers.
    replicated_study = benchmark.scratch_directory / "replicated" / "study"
    replicated_count = write_replicated_study(
        SHARED / "corpus-extra" / "studies", replicated_study, 3000
    )
    seconds_by_scenario = {
        f"{replicated_count:,} variables of replicated public specs": benchmark.time_build(
            replicated_study / "project.yaml"
        ),
        f"30,000 variables ({benchmark.measure_memory(large_study):.0f} MB)": benchmark.time_build(
            large_study
        ),
        "`diff` of a chain of 2,000 changed variables": time_chain_diff(benchmark),
    }
    for scenario, seconds in seconds_by_scenario.items():
        print_row(scenario, seconds, "default build", default_seconds)


def report_shapes(benchmark: Benchmark) -> None:
    print("| Default build of | Time (s) | Peak memory (MB) |\n|---|---|---|")
    paths = {
        "the example study": Path(__file__).parents[1] / "specs",
        "pilot 3": SHARED / "corpus" / "studies" / "pilot3" / "submission" / "project.yaml",
        "the whole corpus": SHARED / "corpus",
    }
    for name, write_study in SHAPES.items():
        paths[name] = benchmark.scratch_directory / write_study.__name__
        paths[name].mkdir()
        write_study(paths[name])
    for name, path in paths.items():
        print(
            f"| {name} | {benchmark.time_build(path):.2f} | {benchmark.measure_memory(path):.0f} |"
        )


def report_commands(benchmark: Benchmark) -> None:
    small_study = benchmark.generate_study("small", "--datasets=4", "--variables=25")
    small_seconds = time_commands(benchmark, small_study)
    large_seconds = time_commands(benchmark, benchmark.generate_study("large"))
    print("| Seconds for | 100 variables | 3,000 variables |\n|---|---|---|")
    for scenario, seconds in small_seconds.items():
        print(f"| {scenario} | {seconds:.2f} | {large_seconds[scenario]:.2f} |")


def report_standards(benchmark: Benchmark) -> None:
    study = benchmark.generate_study("standards")
    write_terminology(study)
    arguments = ("check", ".", "--submission")
    baseline_seconds = benchmark.measure_cpu(study, *arguments)
    print("| `check --submission` | CPU (s) | Added (s) |\n|---|---|---|")
    print(f"| without `standards` | {baseline_seconds:.2f} | |")
    for name in ("ct.txt", "ct.xml"):
        (study / "yamaa-docs.yaml").write_text(f"standards: [{name}]\n")
        seconds = benchmark.measure_cpu(study, *arguments)
        print(f"| 45,000 terms, {name} | {seconds:.2f} | {seconds - baseline_seconds:.2f} |")


def write_terminology(directory: Path) -> None:
    """Write 1,125 invented codelists of 40 terms in NCI's text and ODM formats."""
    definition = "An invented definition of about the length that NCI publishes. " * 3
    lines = [
        "Code\tCodelist Code\tCodelist Extensible (Yes/No)\tCodelist Name\tCDISC Submission Value"
        "\tCDISC Synonym(s)\tCDISC Definition\tNCI Preferred Term"
    ]
    elements = []
    for number in range(1125):
        code = f"C{66000 + number}"
        lines.append(f"{code}\t\tYes\tList {number}\tL{number}\t\t{definition}\tList")
        elements.append(f'<CodeList n:ExtCodeID="{code}" n:CodeListExtensible="Yes">')
        for index in range(100_000 + 40 * number, 100_040 + 40 * number):
            lines.append(
                f"C{index}\t{code}\t\tList {number}\tT{index}\tSynonym\t{definition}\tTerm"
            )
            elements.append(
                f'<EnumeratedItem CodedValue="T{index}" n:ExtCodeID="C{index}">'
                f"<n:CDISCSynonym>Synonym</n:CDISCSynonym><n:PreferredTerm>Term</n:PreferredTerm>"
                f"<n:CDISCDefinition>{definition}</n:CDISCDefinition></EnumeratedItem>"
            )
        elements.append("</CodeList>")
    (directory / "ct.txt").write_text("\n".join(lines))
    (directory / "ct.xml").write_text(
        '<ODM xmlns:n="http://ncicb.nci.nih.gov/xml/odm/EVS/CDISC"><Study><MetaDataVersion>'
        f"{'\n'.join(elements)}</MetaDataVersion></Study></ODM>"
    )


def time_chain_diff(benchmark: Benchmark) -> float:
    directories = [benchmark.scratch_directory / name for name in ("old_chain", "new_chain")]
    for increment, directory in enumerate(directories, 1):
        directory.mkdir()
        write_delivered_chain(directory, increment)
    return benchmark.time_command(benchmark.scratch_directory, "diff", *directories)


def main() -> None:
    reports = {
        "stages": report_stages,
        "targets": report_targets,
        "commands": report_commands,
        "shapes": report_shapes,
        "standards": report_standards,
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("reports", nargs="*", default=["stages"], metavar="REPORT")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--repeat", type=int, default=3)
    arguments = parser.parse_args()
    if unknown := set(arguments.reports) - reports.keys():
        parser.error(f"{min(unknown)} is not one of {', '.join(reports)}")
    # pip compiles what it installs, as it did the engine; an editable checkout may not be.
    compileall.compile_dir(Path(__file__).parents[1] / "yamaa_docs", quiet=1)
    for name in arguments.reports:
        with tempfile.TemporaryDirectory() as scratch_directory:
            reports[name](Benchmark(Path(scratch_directory), arguments.seed, arguments.repeat))
        print()


if __name__ == "__main__":
    main()
