"""The time of every command, format and Python call on one synthetic study."""

import shutil
import subprocess
import time
from pathlib import Path
from statistics import median
from urllib.request import urlopen

import openpyxl
from timing import CLI_COMMAND, QUIET, Benchmark

_FORMATS = ("md", "html", "xlsx", "define", "define-html", "p21", "pdf")


def time_commands(benchmark: Benchmark, study: Path) -> dict[str, float]:
    """Return the seconds of each scenario. One that modifies `study` gets a copy of it."""

    def copy_study(name: str) -> Path:
        return Path(shutil.copytree(study, study.with_name(f"{study.name}-{name}")))

    changed_study, reviewed_study = copy_study("changed"), copy_study("reviewed")
    relabel_dataset(changed_study / "sdtm" / "za.yaml", 0)
    received = study.with_name(f"{study.name}-received")
    subprocess.run(
        (*CLI_COMMAND, "build", study, "-o", received, "--format=define,p21"), check=True, **QUIET
    )
    return {
        "`build`": benchmark.time_build(study),
        "`build` of one spec of the study": benchmark.time_build(study / "sdtm" / "za.yaml"),
        "`build` with a history of 200 commits": benchmark.time_build(
            create_history(copy_study("history"))
        ),
        "`build` with a workbook template": benchmark.time_build(
            add_template(copy_study("template"))
        ),
        "`build --examples`": benchmark.time_build(study, "--examples"),
        **{
            f"`--format {name}`": benchmark.time_build(study, f"--format={name}")
            for name in _FORMATS
        },
        "`serve`, from saving a spec to the updated page": time_serve_reload(copy_study("served")),
        "`check`": benchmark.time_command(study, "check", "."),
        "`explain`": benchmark.time_command(study, "explain", "ADZA.ZAV001", "."),
        "`diff`": benchmark.time_command(study, "diff", study, changed_study),
        "`diff` against a define.xml": benchmark.time_command(
            study, "diff", received / "define" / "sdtm" / "define.xml", changed_study
        ),
        "`diff` against a Pinnacle 21 workbook": benchmark.time_command(
            study, "diff", received / "pinnacle21" / "sdtm.xlsx", changed_study
        ),
        "`review import`": time_review_import(benchmark, reviewed_study),
        "`review status`": benchmark.time_command(reviewed_study, "review", "status", "."),
        "`yamaa_docs.load`": benchmark.time_python(
            "import yamaa_docs; yamaa_docs.load('.')", study
        ),
        "`yamaa_docs.build`": benchmark.time_python(
            "import yamaa_docs; yamaa_docs.build('.', '../site')", study
        ),
    }


def relabel_dataset(spec: Path, number: int) -> str:
    label = f"Revised Dataset {number}"
    head, _, rest = spec.read_text().rpartition("\n  label: ")
    spec.write_text(f"{head}\n  label: {label}\n{rest.partition('\n')[2]}")
    return label


def add_template(study: Path) -> Path:
    """Configure `study` to fill a template with a title, seven columns and a footer row."""
    keys = ("name", "label", "type", "origin", "source_dataset", "source_variable", "rule")
    workbook = openpyxl.Workbook()
    sheet = workbook.worksheets[0]
    for row in (["{study} {dataset}"], [key.title() for key in keys], [], ["Approved by:"]):
        sheet.append(row)
    for letter in "ABCDEFG":
        sheet.column_dimensions[letter].width = 60 if letter == "G" else 20
    workbook.save(study / "sponsor.xlsx")
    columns = ", ".join(f"{key.title()}: {key}" for key in keys)
    settings = f"workbook: {{template: sponsor.xlsx, columns: {{{columns}}}}}\n"
    (study / "yamaa-docs.yaml").write_text(settings)
    return study


def create_history(study: Path) -> Path:
    def run_git(*arguments: str) -> None:
        identity = ("-c", "user.name=Programmer A", "-c", "user.email=a@example.org")
        subprocess.run(["git", *identity, *arguments], cwd=study, check=True)

    run_git("init", "-q")
    run_git("add", ".")
    run_git("commit", "-qm", "Start")
    specs = sorted(study.glob("*/*.yaml"))
    for number in range(200):
        spec = specs[number * 7 % len(specs)]
        spec.write_text(spec.read_text().replace("NUM >= ", "NUM >= 1", 1))
        relabel_dataset(spec, number)
        run_git("commit", "-qam", f"Change {number}")
    return study


def time_serve_reload(study: Path) -> float:
    command = [*CLI_COMMAND, "serve", study, "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            tokens = (token for line in server.stdout for token in line.split())
            page_url = (
                next(token for token in tokens if token.startswith("http://127.0.0.1")) + "za.html"
            )
            delays = []
            for number in range(1, 6):
                time.sleep(1)
                start = time.perf_counter()
                # The page also shows the YAML file, which has the label before any reload.
                label = f">{relabel_dataset(study / 'sdtm' / 'za.yaml', number)}</td>".encode()
                while label not in urlopen(page_url).read() and time.perf_counter() < start + 30:
                    time.sleep(0.02)
                delays.append(time.perf_counter() - start)
            return median(delays)
        finally:
            server.terminate()


def time_review_import(benchmark: Benchmark, study: Path) -> float:
    """Time the import of a workbook with a comment on every tenth row."""
    benchmark.time_build(study, "--format=xlsx")
    workbook = openpyxl.load_workbook(
        benchmark.output_directory / "mapping-spec.xlsx", rich_text=True
    )
    for sheet in workbook:
        for header in (cell for cell in sheet[1] if cell.value == "Reviewer comment"):
            for row in range(2, sheet.max_row, 10):
                sheet.cell(row, header.column, "Please confirm.")
    workbook.save(returned_path := benchmark.scratch_directory / "returned.xlsx")
    command = (*CLI_COMMAND, "review", "import", returned_path, ".", "--reviewer=Reviewer A")
    return benchmark.time_process(
        command, study, lambda: (study / "reviews.yaml").unlink(missing_ok=True)
    )
