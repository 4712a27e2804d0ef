"""The command line, the Python API, study discovery, and the installed package."""

import gc
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import yamaa_docs
from tests.support.common import (
    BENCHMARKS,
    DM,
    PILOT3,
    ROOT,
    needs_program,
    needs_shared,
    run_cli,
    write_files,
)

HEADER = 'yamaa: "1.0"\ntype: spec\n'


def test_help_and_version():
    assert run_cli("--version").output == f"yamaa-docs {yamaa_docs.__version__}\n"
    for command in ("build", "check", "explain", "diff", "review", "serve"):
        assert f"\n  {command} " in run_cli("--help").output
        assert run_cli(command, "--help").exit_code == 0


@pytest.mark.parametrize("arguments", [["build", "--format", "docx"], ["build", "-x"], ["biuld"]])
def test_usage_error_exits_with_2(arguments):
    assert run_cli(*arguments).exit_code == 2


def test_check_summary_omits_the_dataset_count_if_no_study_loads(tmp_path):
    specs = write_files(tmp_path, {"dm.yaml": DM.replace("RAW.AGE", "UNKNOWN")})
    result = run_cli("check", specs)
    assert result.exit_code == 1
    assert result.stdout == "Found 1 error. The remaining checks run once the errors are fixed.\n"


def test_python_api_loads_builds_and_raises(tmp_path):
    specs = write_files(tmp_path / "specs", {"dm.yaml": DM})
    (study,) = yamaa_docs.load(str(specs))
    assert [variable.name for variable in study.datasets["DM"].delivered] == ["USUBJID", "AGE"]
    result = yamaa_docs.build(specs, tmp_path / "site", formats=["md"])
    assert result.files == [
        tmp_path / "site/markdown" / name for name in ("README.md", "dm.md", "sources.md")
    ]
    with pytest.raises(ValueError, match="'docx' is not a format"):
        yamaa_docs.build(specs, tmp_path / "site", formats=["docx"])
    write_files(specs, {"dm.yaml": DM.replace("RAW.AGE", "AEG")})
    with pytest.raises(yamaa_docs.InputError) as raised:
        yamaa_docs.load(specs)
    assert [problem.at for problem in raised.value.problems] == [(specs / "dm.yaml", 18, 17)]


@pytest.mark.parametrize("was_enabled", [True, False])
def test_failed_build_restores_garbage_collector(was_enabled, tmp_path):
    if not was_enabled:
        gc.disable()
    try:
        with pytest.raises(yamaa_docs.InputError):
            yamaa_docs.build(tmp_path / "missing", tmp_path / "site")
        assert gc.isenabled() == was_enabled
    finally:
        gc.enable()


@pytest.mark.parametrize(
    "statement",
    [
        "import yamaa_docs",
        "from yamaa_docs.cli.main import main; main(['-h'], standalone_mode=False)",
    ],
)
def test_startup_imports_neither_model_nor_rendering_libraries(statement):
    command = [sys.executable, "-c", f"{statement}; import sys; print(*sys.modules)"]
    modules = set(subprocess.check_output(command, text=True).splitlines()[-1].split())
    assert "yamaa_docs" in modules
    assert not modules & {"yamaa_docs.model", "yaml", "jinja2", "lxml", "openpyxl", "xlsxwriter"}


def test_argument_overrides_setting(tmp_path):
    settings = "out: ../public\nformats: [md]\n"
    specs = write_files(tmp_path / "specs", {"dm.yaml": DM, "yamaa-docs.yaml": settings})
    assert yamaa_docs.build(specs).files == [
        tmp_path / "public/markdown" / name for name in ("README.md", "dm.md", "sources.md")
    ]
    files = yamaa_docs.build(specs, tmp_path / "other", ["define"]).files
    assert files == [tmp_path / "other/define/sdtm/define.xml"]


def load_dataset_models(path):
    return [
        {name: dataset.model for name, dataset in study.datasets.items()}
        for study in yamaa_docs.load(path)
    ]


def test_dataset_discovery_and_model_detection(tmp_path):
    def make_spec(domain):
        return DM.replace("domain: DM", f"domain: {domain}")

    write_files(
        tmp_path,
        {
            "a/project.yaml": 'yamaa: "1.0"\ntype: project\nsend: {specs: [sub/bw.yaml]}\n',
            "a/sub/bw.yaml": make_spec("BW"),
            "b/base.yaml": make_spec("AD"),
            "b/ad.yaml": f"{HEADER}parent: base.yaml\ninclude: [part.yaml]\n",
            "b/part.yaml": f"{HEADER}columns: [{{name: AGE, label: Years}}]\n",
            "b/adsl.yaml": make_spec("ADSL"),
            "b/adsl2.yaml": f"{HEADER}parent: adsl.yaml\ndomain: ADSL2\n",
            "b/config.yaml": "schema_version: 2\nname: something else\n",
        },
    )
    assert load_dataset_models(tmp_path) == [
        {"BW": "SEND"},
        {"AD": "SDTM", "ADSL": "ADaM", "ADSL2": "ADaM"},
    ]
    assert load_dataset_models(tmp_path / "a/sub/bw.yaml") == [{"BW": "SEND"}]


def run_command(*command, **options):
    subprocess.run([str(argument) for argument in command], check=True, **options)


@needs_shared
@needs_program("git")
@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.network
def test_installed_package_builds_outside_checkout(source, tmp_path):
    copy = tmp_path / "copy"
    for name in ("yamaa_docs", "templates"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, copy)
    if source == "wheel":
        run_command(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, copy)
        (package,) = tmp_path.glob("*.whl")
    else:
        identity = ("-c", "user.name=Test", "-c", "user.email=test@example.org")
        for step in (("init", "-q"), ("add", "."), (*identity, "commit", "-qm", "Copy")):
            run_command("git", *step, cwd=copy)
        package = f"git+{copy.as_uri()}"
    run_command(sys.executable, "-m", "venv", tmp_path / "venv")
    bin_directory = tmp_path / "venv" / Path(sys.executable).parent.name
    run_command(bin_directory / "python", "-m", "pip", "install", "-q", package)
    shutil.rmtree(copy, ignore_errors=True)
    cases = {
        "adsl": PILOT3 / "submission/project.yaml",
        "lb": BENCHMARKS / "sdtm-lb-compartments",
        "adex": BENCHMARKS / "adam-adex-infusion-duration",
    }
    for name, path in cases.items():
        run_command(bin_directory / "yamaa-docs", "build", path, "-o", name, cwd=tmp_path)
        file_names = {file.name for file in (tmp_path / name).rglob("*")}
        assert {f"{name}.html", f"{name}.md", "mapping-spec.xlsx", "define.xml"} <= file_names


def test_documented_commands_work_in_windows_powershell_and_without_pypi():
    for file in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        text = file.read_text("utf-8")
        assert "&&" not in text and "yamaa-docs[" not in text, file.name
