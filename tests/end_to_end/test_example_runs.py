"""The example study in specs/ runs in the yamaa engine and reproduces the committed datasets."""

import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

yamaa = pytest.importorskip("yamaa", reason="running the example study needs the yamaa engine")
pytestmark = [pytest.mark.engine, pytest.mark.slow]

SPECS = Path(__file__).parents[2] / "specs"
DATASETS = {
    "sdtm": ["DM", "EX", "AE", "LB", "VS", "SUPPDM"],
    "adam": ["ADSL", "ADAE", "ADEX", "ADVS"],
}


def read_datasets(study: Path) -> dict[str, list[str]]:
    """Return the lines of each built CSV file, by its path relative to `study`."""
    return {
        path.relative_to(study).as_posix(): path.read_text(encoding="utf-8").splitlines()
        for section in DATASETS
        for path in (study / section).rglob("*.csv")
    }


@pytest.fixture
def study(tmp_path: Path) -> Path:
    """Return a copy of the example study without its built files."""
    study_copy = tmp_path / "specs"
    shutil.copytree(SPECS, study_copy, ignore=shutil.ignore_patterns("*.xpt", "define.xml"))
    for name in read_datasets(study_copy):
        (study_copy / name).unlink()
    return study_copy


def run_study(study: Path) -> None:
    run = yamaa.project(study / "project.yaml").run()
    assert run.issues.to_pylist() == []
    run.save()


def test_example_passes_engine_check(study: Path) -> None:
    assert yamaa.project(study / "project.yaml").check().issues.to_pylist() == []


def test_engine_reproduces_committed_datasets(study: Path) -> None:
    run_study(study)

    assert read_datasets(study) == read_datasets(SPECS), "specs/README.md says how to rebuild them"


@pytest.mark.parametrize("section", DATASETS)
def test_engine_writes_define_xml(study: Path, section: str) -> None:
    run_study(study)

    submission = yamaa.project(study / "project.yaml").submission(section)
    assert submission.issues.to_pylist() == []
    submission.save()

    output_directory = study / "submission" / section
    groups = ElementTree.parse(output_directory / "define.xml").findall(".//{*}ItemGroupDef")
    assert [group.get("Name") for group in groups] == DATASETS[section]
    assert {path.stem.upper() for path in output_directory.glob("*.xpt")} == set(DATASETS[section])
