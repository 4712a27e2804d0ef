"""Invalid input gets a located message with the likely fix, and nothing is written."""

import pytest

from tests.support.common import DM, run_cli, write_files

HEADER = 'yamaa: "1.0"\ntype: spec\n'
PROJECT = 'yamaa: "1.0"\ntype: project\nsdtm:\n  specs: [dm.yaml]\n'


def replace_in_dm(old, new):
    assert old in DM
    return {"dm.yaml": DM.replace(old, new, 1)}


def set_age_derivation(derivation):
    return replace_in_dm("RAW.AGE", derivation)


def build_linked_spec(name, other):
    source = f"{{path: {other}.csv, schema: {other}.yaml}}"
    text = DM.replace("domain: DM", f"domain: {name}").replace("raw.csv", source)
    return text.replace("RAW.SUBJECT", "RAW.USUBJID").replace("dm.csv", f"{name.lower()}.csv")


CASES = {
    "tab": (
        replace_in_dm("    type: int", "\ttype: int"),
        "dm.yaml:16:1: invalid YAML",
        "not tabs",
    ),
    "open quote": (
        replace_in_dm("label: Age", 'label: "Age'),
        "dm.yaml:19:1: invalid YAML",
        "close the quote",
    ),
    "colon in text": (
        replace_in_dm("label: Age", "label: Age: years"),
        "dm.yaml:17:15:",
        "quote a string",
    ),
    "backslash": (
        replace_in_dm("raw.csv", r'"data\raw\dm.csv"'),
        "dm.yaml:6:17:",
        "use single quotes",
    ),
    "duplicate key": (
        replace_in_dm("    label: Age", "    type: str"),
        "dm.yaml:17:5: duplicate key `type`",
        "on line 16",
    ),
    "anchor": (
        replace_in_dm("label: Age", "label: &a Age"),
        "dm.yaml:17:12: yamaa does not support YAML anchors",
    ),
    "alias": (
        replace_in_dm("label: Age", "label: *a"),
        "dm.yaml:17:12: yamaa does not support YAML anchors",
    ),
    "second document": ({"dm.yaml": f"{DM}---\na: 1\n"}, "dm.yaml:20:1: a second YAML document"),
    "control character": (
        replace_in_dm("label: Age", "label: A\x01ge"),
        "dm.yaml:17:13: YAML does not allow the control character U+0001",
    ),
    "windows-1252": (
        {"dm.yaml": DM.replace("Age\n", "Âge\n").encode("cp1252")},
        "dm.yaml:17:1: the file is not UTF-8 (invalid byte 0xC2)",
    ),
    "utf-16": ({"dm.yaml": DM.encode("utf-16")}, "dm.yaml:1:1: the file is not UTF-8"),
    "no header": (
        replace_in_dm(HEADER, ""),
        'dm.yaml:1:1: a spec file must start with `yamaa: "1.0"`',
    ),
    "misspelt type": (
        replace_in_dm("type: spec", "type: Spec"),
        "dm.yaml:2:7: a spec file must start with",
        "`type` is the string `Spec`",
    ),
    "empty project": ({"dm.yaml": DM, "project.yaml": ""}, "project.yaml:1:1: the file is empty"),
    "no-break space": (
        replace_in_dm("domain: ", "domain:\u00a0"),
        "dm.yaml:4:1:",
        "the no-break space",
    ),
    "code fence": ({"dm.yaml": f"```yaml\n{DM}```\n"}, "dm.yaml:1:1:", "remove the ``` lines"),
    "newer language": (
        replace_in_dm('"1.0"', '"2.0"'),
        "dm.yaml:1:8:",
        "`yamaa` must be 1.0, got the string `2.0`",
    ),
    "no domain": (replace_in_dm("domain: DM\n", ""), "dm.yaml:1:1: the spec requires `domain`"),
    "path as domain": (
        replace_in_dm("domain: DM", "domain: ../DM"),
        "dm.yaml:3:9: `domain` must be an identifier, got `../DM`",
    ),
    "keys as text": (
        replace_in_dm("[USUBJID]", "USUBJID"),
        "dm.yaml:4:7: `keys` must be a list",
        "[USUBJID]",
    ),
    "misspelt field": (
        replace_in_dm("    type: int", "    tyep: int"),
        "dm.yaml:16:5:",
        "did you mean type?",
    ),
    "column type": (
        replace_in_dm("type: int", "type: number"),
        "dm.yaml:16:11: `type` must be one of str, int,",
        "got number",
    ),
    "unknown column": (
        set_age_derivation("USUBJD"),
        "dm.yaml:18:17: USUBJD is not a column; did you mean USUBJID?",
    ),
    "unquoted text": (
        set_age_derivation("ADULT"),
        "dm.yaml:18:17: ADULT is not a column",
        "\"'ADULT'\" for text",
    ),
    "unknown input": (
        set_age_derivation("RAWS.AGE"),
        "dm.yaml:18:17: RAWS is not an input",
        "did you mean RAW?",
    ),
    "unknown output": (
        replace_in_dm("USUBJID, AGE]", "USUBJID, AGES]"),
        "dm.yaml:9:22:",
        "did you mean AGE?",
    ),
    "unknown window": (
        set_age_derivation("{row_number: {window: W}}"),
        "dm.yaml:18:39: W is not a named window",
    ),
    "!=": (
        set_age_derivation('{flag: "USUBJID != 1"}'),
        "dm.yaml:18:24: cannot parse",
        "write <> for not equal",
    ),
    "SAS operator": (
        set_age_derivation('{flag: "USUBJID ne 1"}'),
        "dm.yaml:18:24: cannot parse",
        "write <>",
    ),
    "text added": (
        set_age_derivation("RAW.A + '-'"),
        "dm.yaml:18:17:",
        "concatenate strings with `str_template`",
    ),
    "SQL order": (
        set_age_derivation("{row_number: {window: {order_by: [USUBJID desc]}}}"),
        "dm.yaml:18:51:",
        "write {variable: USUBJID, direction: desc}",
    ),
    "field of a group": (
        replace_in_dm("columns:\n", "rows: [{id: all, group_by: [RAW.SUBJECT]}]\ncolumns:\n"),
        "RAW.AGE has no single value in the groups of the row template all; add it to `group_by`",
    ),
    "bare group field": (
        replace_in_dm("columns:\n", "rows: [{id: all, group_by: [SUBJECT]}]\ncolumns:\n"),
        "dm.yaml:10:29: `group_by` must name a field of the driver RAW, got SUBJECT",
        "write RAW.SUBJECT",
    ),
    "open bracket": (
        set_age_derivation('"(1 + 2"'),
        "dm.yaml:18:17: cannot parse `(1 + 2`: expected `)`",
    ),
    "comparison as value": (
        set_age_derivation('"1 > 2"'),
        "dm.yaml:18:17:",
        "use `flag` or `case`",
    ),
    "value as condition": (
        set_age_derivation("{flag: USUBJID}"),
        "dm.yaml:18:24:",
        "expected a condition",
    ),
    "two keywords": (
        set_age_derivation("{to_date: null, source: USUBJID}"),
        "dm.yaml:18:5:",
        "one keyword",
    ),
    "labels": (
        set_age_derivation("{cut: {source: RAW.AGE, breaks: [1], labels: [A]}}"),
        "dm.yaml:18:54: `labels` must have 2 entries for 1 break, got 1",
    ),
    "no derivation": (
        replace_in_dm("    derivation: RAW.AGE\n", ""),
        "dm.yaml:15:5: AGE has no derivation",
    ),
    "repeated column": (
        replace_in_dm("name: AGE", "name: USUBJID"),
        "dm.yaml:15:5: USUBJID is already",
    ),
    "undelivered key": (
        replace_in_dm("[USUBJID, AGE]", "[AGE]"),
        "dm.yaml:11:5: the key USUBJID is not",
    ),
    "join without key": (
        {
            "dm.yaml": DM.replace("RAW.AGE", "SC.AGE").replace(
                "input:", "base: RAW\ninput:\n  SC: sc.csv"
            )
        },
        "dm.yaml:20:17: the input SC is joined but has no join key; add `key`",
    ),
    "column cycle": (
        set_age_derivation("AGE + 1"),
        "dm.yaml:18:5: circular dependency between columns",
        "AGE -> AGE",
    ),
    "parent cycle": (
        {"a.yaml": f"{HEADER}parent: b.yaml\n", "b.yaml": f"{HEADER}parent: a.yaml\n"},
        "a.yaml:3:9: circular `parent` chain: b.yaml -> a.yaml -> b.yaml",
    ),
    "dataset cycle": (
        {"a.yaml": build_linked_spec("A", "b"), "b.yaml": build_linked_spec("B", "a")},
        "a.yaml:3:1: circular dependency between datasets: A -> B -> A",
    ),
    "absent parent": (
        {"dm.yaml": f"{HEADER}parent: bsae.yaml\n", "base.yaml": "a: 1"},
        "dm.yaml:3:9: bsae.yaml does not exist; did you mean base.yaml?",
    ),
    "absent dictionary": (
        set_age_derivation("{mapping: {source: RAW.AGE, dict: ages.yaml}}"),
        "dm.yaml:18:51: ages.yaml does not exist",
    ),
    "absent spec": ({"project.yaml": PROJECT}, "project.yaml:4:11: dm.yaml does not exist"),
    "error in the parent": (
        {"base.yaml": DM.replace("RAW.AGE", "AEG"), "dm.yaml": f"{HEADER}parent: base.yaml\n"},
        "base.yaml:18:17: AEG is not a column",
    ),
    "clear of nothing": (
        {"base.yaml": DM, "dm.yaml": f"{HEADER}parent: base.yaml\nclear: [columns.AGE.lable]\n"},
        "dm.yaml:4:9: `clear` path `columns.AGE.lable` matches no inherited value",
        "did you mean label?",
    ),
    "names that differ in case": (
        {"a.yaml": DM, "b.yaml": DM.replace("domain: DM", "domain: dm")},
        "b.yaml:3:1: specs/a.yaml already defines the dataset DM",
    ),
    "wrong section": (
        {"project.yaml": PROJECT, "dm.yaml": DM.replace("domain", "model: ADaM\ndomain")},
        "dm.yaml:3:8: the project lists this ADaM spec under `sdtm`",
    ),
    "no specs": ({"other.yaml": "a: 1"}, ":1:1: no yamaa spec was found at this path"),
    "misspelt setting": (
        {"dm.yaml": DM, "yamaa-docs.yaml": "with-data: true\n"},
        "yamaa-docs.yaml:1:1:",
        "did you mean with_data?",
    ),
    "large file": (
        {"dm.yaml": DM + "#" * 9_000_000},
        "dm.yaml:1:1: the file exceeds the maximum size of 8 MB",
    ),
    "deep YAML": (
        set_age_derivation("[" * 500),
        "dm.yaml:18:114: YAML nesting exceeds the maximum depth of 100",
    ),
    "deep formula": (
        set_age_derivation("(" * 10_000 + "1"),
        "dm.yaml:18:17:",
        "maximum depth of 50",
    ),
    "deep negation": (
        set_age_derivation('{flag: "' + "NOT " * 10_000 + 'TRUE"}'),
        "dm.yaml:18:24:",
        "maximum depth of 50",
    ),
    "many parents": (
        {f"p{n:02}.yaml": f"{HEADER}parent: p{n + 1:02}.yaml\n" for n in range(60)},
        "p50.yaml:3:9: `parent` chain exceeds the maximum depth of 50",
    ),
}


@pytest.fixture(autouse=True)
def temporary_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("case", CASES)
def test_invalid_input_reports_location_and_fix(case, tmp_path):
    files, location, *fixes = CASES[case]
    write_files(tmp_path / "specs", {name: encode_content(text) for name, text in files.items()})
    result = run_cli("build")
    assert result.exit_code == 1
    for expected in (location, *fixes):
        assert expected in result.stderr.replace("\\", "/")
    assert not (tmp_path / "site").exists()


def encode_content(content):
    return content if isinstance(content, bytes) else content.encode()


def test_all_errors_are_reported_together(tmp_path):
    invalid_spec = (
        DM.replace("RAW.SUBJECT", "SUBJ").replace("RAW.AGE", "1 +").replace("int", "integer")
    )
    write_files(tmp_path / "specs", {"dm.yaml": invalid_spec, "ae/ae.yaml": f"{HEADER}domain: [\n"})
    locations = [
        line.split(": ")[0] for line in run_cli("check").stderr.replace("\\", "/").splitlines()
    ]
    assert locations == [
        "specs/ae/ae.yaml:4:1",
        *("specs/dm.yaml:14:17", "specs/dm.yaml:16:11", "specs/dm.yaml:18:17"),
    ]


def test_nonexistent_path_is_reported(tmp_path):
    result = run_cli("build", "nowhere")
    assert (result.exit_code, result.stderr) == (1, "nowhere:1:1: nowhere does not exist\n")


def test_keep_going_builds_valid_studies_and_fails(tmp_path):
    write_files(
        tmp_path / "specs",
        {"good/dm.yaml": DM, "bad/dm.yaml": set_age_derivation("AEG")["dm.yaml"]},
    )
    result = run_cli("build", "--keep-going", "--format", "md")
    assert result.exit_code == 1 and "AEG is not a column" in result.stderr
    assert {p.relative_to(tmp_path).as_posix() for p in tmp_path.glob("site/**/*.md")} == {
        f"site/good/markdown/{stem}.md" for stem in ("README", "dm", "sources")
    }


def test_pruned_column_is_not_checked_or_documented(tmp_path):
    write_files(tmp_path / "specs", {"dm.yaml": DM + "  - {name: OLD, type: x, derivation: 1 +}\n"})
    assert run_cli("build", "--format", "md").exit_code == 0
    assert "OLD" not in (tmp_path / "site/markdown/dm.md").read_text()


UNSUPPORTED_CASES = {
    "operation": (
        set_age_derivation("{winsorize: {source: RAW.AGE}}"),
        'the operation "winsorize"',
    ),
    "field": (
        set_age_derivation("{str_length: {source: RAW.AGE, trim: true}}"),
        'the field "trim" of "str_length"',
    ),
    "value": (set_age_derivation("{str_case: {source: RAW.AGE, to: snake}}"), '"to: snake"'),
    "function": (set_age_derivation("ROUND(1.5)"), 'the function "ROUND"'),
    "nested": (
        set_age_derivation("{case: [{when: TRUE, then: {coin: 1}}]}"),
        'the operation "coin"',
    ),
    "of a column": (replace_in_dm("label: Age", "lag: 1"), 'the field "lag" of the column AGE'),
    "of an input": (
        replace_in_dm("raw.csv", "{path: raw.csv, where: x}"),
        'the field "where" of the input RAW',
    ),
    "of the spec": (replace_in_dm("keys:", "sample: 5\nkeys:"), 'the field "sample" of the spec'),
}


@pytest.mark.parametrize("case", UNSUPPORTED_CASES)
def test_unsupported_construct_warns_and_fails_strict_build(case, tmp_path):
    files, cause = UNSUPPORTED_CASES[case]
    write_files(tmp_path / "specs", files)
    assert run_cli("build", "--strict").exit_code == 1
    assert not (tmp_path / "site").exists()
    result = run_cli("build")
    assert result.exit_code == 0 and ": warning: " in result.stderr
    lines = (tmp_path / "site/markdown/dm.md").read_text().splitlines()
    assert f"| Not described: {cause} is not known" in next(
        line for line in lines if line.startswith("| AGE")
    )
    for page in ("dm.html", "define/sdtm/define.xml"):
        assert "Not described" in (tmp_path / "site" / page).read_text(encoding="utf-8")


def test_derivation_of_unknown_column_warns(tmp_path):
    rows = "rows:\n  - {id: all, derivations: {AGEE: RAW.YEARS}}\ncolumns:\n  -"
    write_files(tmp_path / "specs", replace_in_dm("columns:\n  -", rows))
    result = run_cli("check")
    assert result.exit_code == 0
    assert "dm.yaml:11:29: warning: AGEE is not a column, so yamaa ignores it" in result.stderr
    assert "AGE?" in result.stderr
