"""Data previews, and everything that must stay out of the site."""

import zipfile

import pytest

import yamaa_docs
from tests.support.common import DM, EXAMPLE, write_files
from tests.support.site_pages import (
    HOSTILE,
    RAW,
    build_site,
    find_texts,
    link_or_skip,
    parse_page,
    read_all_output,
)
from yamaa_docs.attachments import previews
from yamaa_docs.writers.registry import FORMATS

SECRET = "PATIENT-7731"


def render_preview(tmp_path, content, spec=DM, **files):
    """Return the caption and the rows of the preview of an input file with `content`."""
    site = build_site(tmp_path, {"raw.csv": content, "spec.yaml": spec, **files}, with_data=True)
    table = parse_page(site / "dm.html").xpath("//*[@id='tab-data']/*[@class='file']")[0]
    rows = [[cell.text_content() for cell in row] for row in table.xpath(".//tr")]
    return find_texts(table, ".//*[@class='count']")[0], rows


def test_default_output_contains_no_data_values(tmp_path):
    records = f"SUBJECT,AGE\n{SECRET},34\n"
    names = ("raw.csv", "dm.csv", "expected/dm.csv", "solutions/dm.csv", "qc/dm.lst", "qc/a.txt")
    files = dict.fromkeys(names, records)
    files["yamaa-docs.yaml"] = "site:\n  tabs: [{title: All, files: '**/*'}]"
    site = build_site(tmp_path, files, FORMATS)
    assert SECRET not in read_all_output(site)
    for path in site.rglob("*.xlsx"):
        with zipfile.ZipFile(path) as workbook:
            assert not any(SECRET.encode() in workbook.read(name) for name in workbook.namelist())
    assert SECRET in read_all_output(build_site(tmp_path, files, with_data=True))


@pytest.mark.slow
def test_build_without_data_removes_earlier_records(tmp_path):
    subject = "KVX417-101-1001"
    assert subject in read_all_output(
        yamaa_docs.build(EXAMPLE, tmp_path, ["html"], with_data=True, examples=False).folder
    )
    site = yamaa_docs.build(EXAMPLE, tmp_path, ["html"], examples=False).folder
    assert subject not in read_all_output(site)


@pytest.mark.parametrize(
    "content",
    [
        RAW.encode(),
        RAW.replace("\n", "\r\n").encode("utf-8-sig"),
        RAW.replace("\n", "\r").encode(),
        RAW.rstrip().encode(),
        RAW.encode() + b"\n\n",
        b'"SUBJECT","AGE"\n"S-1",34\n"S-2",""\n',
    ],
)
def test_csv_preview_ignores_line_endings_bom_and_quoting(tmp_path, content):
    dash = "\N{EN DASH}"
    assert render_preview(tmp_path, content) == (
        "2 rows",
        [["SUBJECT", "AGE"], ["S-1", "34"], ["S-2", dash]],
    )


def test_values_are_previewed_verbatim(tmp_path):
    content = f'SUBJECT,AGE\n"{HOSTILE}",NA\n"a,\n""b""\x07", 007\n'.encode()
    assert render_preview(tmp_path, content)[1][1:] == [[HOSTILE, "NA"], ['a,\n"b"␇', " 007"]]


def test_separators_inside_fields_are_text(tmp_path):
    assert render_preview(tmp_path, b'SUBJECT,A;B,"C|D"\n1,2,"3|4"\n')[1][0] == [
        "SUBJECT",
        "A;B",
        "C|D",
    ]


def test_declared_encoding_is_used(tmp_path):
    spec = DM.replace("RAW: raw.csv", "RAW: {path: raw.csv, encoding: latin1}")
    assert render_preview(tmp_path, "SUBJECT,AGE\nÅsa,1\n".encode("latin1"), spec)[1][1] == [
        "Åsa",
        "1",
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("SUBJECT,AGE\nÅsa,1\n".encode("cp1252"), "the file is not UTF-8 text"),
        (RAW.encode("utf-16"), "the file is not UTF-8 text"),
        (RAW.encode("utf-16-le"), "the file is not UTF-8 text"),
        (b"SUBJECT;AGE\nS-1;3,5\n", "its fields are separated by semicolons, not by commas"),
        (
            b'SUBJECT;"Weight, kg"\r\n1;70,5\r\n',
            "its fields are separated by semicolons, not by commas",
        ),
        (
            b"\nSUBJECT;Weight, kg\n1;70,5\n",
            "its fields are separated by semicolons, not by commas",
        ),
        (b"SUBJECT|Weight, kg\n1|70,5\n", "its fields are separated by bars, not by commas"),
        (
            b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n",
            "it is a Git LFS pointer, not the data; run `git lfs pull`",
        ),
        (b"SUBJECT\tAGE\nS-1\t3\n", "its fields are separated by tabs, not by commas"),
        (
            b"sep=,\nSUBJECT,AGE\n",
            "its first line is Excel's `sep=` mark, not the names of its fields",
        ),
        (b"SUBJECT,AGE\nS-1,1\nS-2,1,2\n", "its header has 2 fields, but record 2 has 3"),
        (b'SUBJECT,AGE\n"S-1,1\n', "line 2 has a quote out of place"),
        pytest.param(
            b"SUBJECT,AGE\nS," + b"9" * 200_000, "line 2 has a very long field", id="long"
        ),
        (b"", "the file is empty"),
    ],
)
def test_invalid_csv_reports_reason(tmp_path, content, reason):
    assert render_preview(tmp_path, content) == (f"Not shown: {reason}.", [])


@pytest.mark.parametrize(
    ("name", "reason"),
    [("raw.parquet", "it is a Parquet file"), ("gone.csv", "the file was not found")],
)
def test_unsupported_or_missing_file_reports_reason(tmp_path, name, reason):
    assert render_preview(tmp_path, RAW, DM.replace("raw.csv", name))[0] == f"Not shown: {reason}."


def test_long_file_preview_is_truncated(tmp_path):
    settings = {"yamaa-docs.yaml": "site: {preview_rows: 5}"}
    caption, rows = render_preview(tmp_path, "SUBJECT,AGE\n" + "S,1\n" * 1200, **settings)
    assert (caption, len(rows)) == ("The first 5 of 1,200 rows", 6)


def test_large_file_is_read_partially(tmp_path, monkeypatch):
    monkeypatch.setattr(previews, "_MAX_COUNTED_BYTES", 60)
    monkeypatch.setattr(previews, "_PREFIX_BYTES", 26)
    content = 'SUBJECT,AGE\nS,1\nS,2\n"S\néééé",3\n'.encode() + b"\xff" * 100
    caption, rows = render_preview(tmp_path, content)
    assert (caption, len(rows)) == ("The first 2 rows; the file is too large to count them all", 3)


def test_expected_output_takes_precedence_and_marks_derived_columns(tmp_path):
    spec = DM.replace("[USUBJID, AGE]", "[USUBJID, AGE, AGEU, MONTHS]") + (
        "  - {name: AGEU, type: str, derivation: \"'YEARS'\"}\n"
        "  - {name: MONTHS, type: int, derivation: AGE * 12}\n"
    )
    header = "USUBJID,AGE,AGEU,MONTHS\n"
    files = {"spec.yaml": spec, "dm.csv": header, "expected/dm.csv": header + "S-1,2,YEARS,24\n"}
    page = parse_page(build_site(tmp_path, files, with_data=True) / "dm.html")
    assert find_texts(page, "//table//*[@class='derived']") == ["MONTHS (derived)", "24"]


@pytest.mark.parametrize("name", ["README.md", "run.py", "raw.csv", "prompts/full.md", "dm.csv"])
def test_symlink_outside_study_is_not_followed(tmp_path, name):
    write_files(tmp_path, {"private/notes.md": f"A,B\n{SECRET},1\n", "study/prompts/a.md": "a"})
    link_or_skip(tmp_path / "study" / name, tmp_path / "private/notes.md")
    study = write_files(tmp_path / "study", {"spec.yaml": DM})
    published = read_all_output(
        yamaa_docs.build(study, tmp_path / "site", ["html"], with_data=True).folder
    )
    assert SECRET not in published
    assert "the file is outside the study" in published


@pytest.mark.parametrize("is_in_repository", [True, False])
def test_parent_directory_file_requires_same_repository(tmp_path, is_in_repository):
    write_files(tmp_path, {"data/raw.csv": f"SUBJECT,AGE\n{SECRET},1\n"})
    if is_in_repository:
        write_files(tmp_path, {".git/config.py": "token"})
    files = {
        "spec.yaml": DM.replace("raw.csv", "../data/raw.csv"),
        "yamaa-docs.yaml": "site:\n  tabs: [{title: Git, files: ../.git/*}]",
    }
    site = build_site(tmp_path, files, with_data=True)
    assert (SECRET in read_all_output(site)) is is_in_repository
    assert "token" not in (site / "dm.html").read_text("utf-8")
