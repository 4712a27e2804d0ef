"""Every registered format is built, served, linked, escaped, reproducible and documented."""

import importlib
import pkgutil
import posixpath
import shutil
import zipfile
from io import BytesIO

import pytest
from lxml import html
from pypdf import PdfReader

import yamaa_docs
from tests.support.common import DM, ROOT, run_cli, write_files
from yamaa_docs import writers
from yamaa_docs.preview.documents import PreviewDocuments
from yamaa_docs.writers import registry
from yamaa_docs.writers.output_format import FileScope
from yamaa_docs.writers.redline.registry import REDLINE_WRITERS
from yamaa_docs.writers.registry import DEFAULT_FORMATS, FORMATS

COMMANDS_PAGE = (ROOT / "docs/commands.md").read_text("utf-8")
STUDY_NAMES = ("first", "second")
each_format = pytest.mark.parametrize("output_format", FORMATS.values(), ids=list(FORMATS))


@pytest.fixture(autouse=True)
def fixed_build_time(monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")


@pytest.fixture
def specs(tmp_path):
    return write_files(tmp_path / "specs", {f"{name}/dm.yaml": DM for name in STUDY_NAMES})


def select_formats(specs, *names):
    write_files(specs, {"yamaa-docs.yaml": f"formats: [{', '.join(names)}]"})


def build_files(specs, directory_name="site"):
    result = yamaa_docs.build(specs, specs.parent / directory_name)
    return {file.relative_to(result.folder).as_posix(): file.read_bytes() for file in result.files}


def decompress_file(content):
    """Return the text of a PDF, the members of a ZIP archive, or any other `content` unchanged."""
    if content.startswith(b"%PDF"):
        return "".join(page.extract_text() for page in PdfReader(BytesIO(content)).pages).encode()
    if not zipfile.is_zipfile(BytesIO(content)):
        return content
    with zipfile.ZipFile(BytesIO(content)) as archive:
        return b"".join(map(archive.read, archive.namelist()))


def get_dataset_path(specs, output_format):
    return output_format.get_dataset_path(yamaa_docs.load(specs)[0].datasets["DM"])


@each_format
def test_build_writes_declared_paths(output_format, specs):
    assert (
        run_cli(
            "build", specs, "-o", specs.parent / "site", "--format", output_format.name
        ).exit_code
        == 0
    )
    for path in output_format.list_paths(yamaa_docs.load(specs)[0].datasets.values()):
        assert all((specs.parent / "site" / name / path).stat().st_size for name in STUDY_NAMES)


@each_format
def test_build_creates_only_declared_directory(output_format, specs):
    select_formats(specs / "first", output_format.name)
    directories = {path.partition("/")[0] for path in build_files(specs / "first") if "/" in path}
    assert directories == {output_format.directory} - {None}


@each_format
def test_preview_serves_every_built_file(output_format, specs):
    select_formats(specs, output_format.name)
    files, documents = build_files(specs), PreviewDocuments(specs)
    assert files and {path: documents.render_file(path) for path in files} == files


@each_format
def test_site_links_format(output_format, specs):
    select_formats(specs, "html", output_format.name)
    files = build_files(specs)

    def get_links(page):
        urls = html.fromstring(files[f"first/{page}"]).xpath("//a/@href")
        return {posixpath.normpath(f"first/{url}") for url in urls}

    path = f"first/{get_dataset_path(specs, output_format)}"
    is_dataset_page = path == "first/dm.html"
    assert path in get_links("index.html" if is_dataset_page else "dm.html")
    if output_format.scope is not FileScope.DATASET:
        assert path in get_links("index.html")


@each_format
def test_output_is_reproducible(output_format, specs, tmp_path):
    select_formats(specs, output_format.name)
    assert build_files(specs) == build_files(shutil.copytree(specs, tmp_path / "copy/specs"))


@each_format
def test_control_characters_are_escaped(output_format, specs):
    select_formats(specs, output_format.name)
    # XML allows U+202E (right-to-left override), so no serializer rejects or escapes it.
    write_files(specs, {"first/dm.yaml": DM.replace("label: Age", r'label: "Age\u202eYears"')})
    content = b"".join(map(decompress_file, build_files(specs).values()))
    assert content.count("\u202e".encode()) == 0
    assert b"U+202E" in content


@each_format
def test_commands_page_lists_format(output_format):
    assert f"\n| `{output_format.name}` | " in COMMANDS_PAGE


def test_commands_page_lists_default_formats():
    assert f"| `formats` | `{','.join(DEFAULT_FORMATS)}` |" in COMMANDS_PAGE


def test_every_writer_is_registered():
    writer_names = set()
    for module_info in pkgutil.walk_packages(writers.__path__, "yamaa_docs.writers."):
        module = importlib.import_module(module_info.name)
        writer_names |= {
            name
            for name, value in vars(module).items()
            if name.startswith("render_")
            and getattr(value, "__annotations__", {}).get("return") is writers.RenderedFiles
        }
    assert "render_markdown" in writer_names
    assert writer_names <= vars(registry).keys()


@pytest.mark.parametrize("extension", REDLINE_WRITERS)
def test_redline_is_reproducible_and_replaceable(extension, specs, tmp_path):
    redline_path = tmp_path / f"redline{extension}"
    write_files(specs, {"second/dm.yaml": DM.replace("label: Age", "label: Years")})
    contents = []
    for _ in range(2):
        assert run_cli("diff", specs / "first", specs / "second", "-o", redline_path).exit_code == 0
        contents.append(redline_path.read_bytes())
    assert contents[0] and contents[0] == contents[1]
