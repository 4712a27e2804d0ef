"""The revision history under `history: full`, and the build info, on small repositories."""

import os
import shutil
import subprocess
from datetime import UTC, datetime

import pytest

from tests.support.common import DM, run_cli, write_files
from tests.support.repositories import ScratchRepository, needs_git
from yamaa_docs.history import versions
from yamaa_docs.history.cache import HistoryCache
from yamaa_docs.history.revisions import build_histories
from yamaa_docs.history.snapshots import RepositoryCache
from yamaa_docs.services.build import load_publication
from yamaa_docs.sheets.tables import render_cell_text

pytestmark = [needs_git, pytest.mark.slow]

INITIAL = "Initial version, with 2 variables."
AGE_CHANGE = "Variable AGE: label changed from “Age” to “Years”."
ID_CHANGE = "Variable USUBJID: label changed from “Unique Subject Identifier” to “Id”."
HEADER = 'yamaa: "1.0"\ntype: spec\n'
PROJECT = """\
yamaa: "1.0"
type: project
codelists: [terms.yaml]
sdtm:
  specs: [dm.yaml]
"""
TERMS = """\
yamaa: "1.0"
type: codelists
codelists:
  - {id: AGES, name: Ages, items: [{value: "1"}]}
  - {id: UNUSED, name: Unused, items: [{value: U}]}
"""
ORIGINS = "origins: [{type: Collected, source: Vendor}]"
IN_PROJECT = {
    "project.yaml": PROJECT,
    "terms.yaml": TERMS,
    "dm.yaml": DM + f"    submission: {{codelist: AGES, {ORIGINS}}}\nmodel: SDTM\n",
}


@pytest.fixture(autouse=True)
def unset_source_date_epoch(monkeypatch):
    monkeypatch.delenv("SOURCE_DATE_EPOCH", raising=False)


@pytest.fixture
def repo(tmp_path):
    repository = ScratchRepository(tmp_path / "répertoire 研究")
    repository.commit({"dm.yaml": DM})
    return repository


def load_document(path):
    publication, load_result = load_publication(path, history="full")
    assert [str(problem) for problem in load_result.problems] == []
    return publication.studies[0]


def get_rows(path, dataset="DM"):
    revisions = load_document(path).revisions[dataset]
    return [
        (row.version, row.date, row.author, render_cell_text(row.description)) for row in revisions
    ]


def get_descriptions(path, dataset="DM"):
    return [(version, text) for version, _, _, text in get_rows(path, dataset)]


def commit_age_label(repo, name="dm.yaml", author="Programmer A"):
    repo.edit(name, "label: Age", "label: Years", author)


def commit_id_label(repo, author="Programmer A"):
    repo.edit("dm.yaml", "Unique Subject Identifier", "Id", author)


def test_one_row_per_semantic_change(repo):
    repo.commit({"dm.yaml": "# A comment\n" + DM, "notes.txt": "x"})
    repo.edit("dm.yaml", "RAW.AGE", "RAW.YEARS", "Programmer B")
    first, second = get_rows(repo.specs)
    assert first == ("1.0", "2025-01-01", "Programmer A", INITIAL)
    assert second[:3] == ("1.1", "2025-01-03", "Programmer B")
    headline, old_text, new_text = second[3].split("\n")
    assert headline == "Variable AGE: rule changed:"
    assert old_text.startswith("- Was: ") and "RAW.AGE" in old_text
    assert new_text.startswith("- Now: ") and "RAW.YEARS" in new_text


def test_revert_is_a_new_version(repo):
    commit_age_label(repo)
    repo.run_commit_command("revert", "--no-edit", "HEAD")
    assert get_descriptions(repo.specs)[1:] == [
        ("1.1", AGE_CHANGE),
        ("1.2", "Variable AGE: label changed from “Years” to “Age”."),
    ]


def test_parent_and_dictionary_changes_are_listed(repo):
    recode = "{mapping: {source: RAW.AGE, dict: ages.yaml}}"
    repo.commit({"base.yaml": DM.replace("RAW.AGE", recode), "ages.yaml": "one: 1\n"})
    repo.commit({"dm.yaml": HEADER + "parent: base.yaml\n"})
    commit_age_label(repo, "base.yaml")
    repo.commit({"ages.yaml": "one: 11\n"})
    history = get_descriptions(repo.specs)
    assert [version for version, _ in history] == ["1.0", "1.1", "1.2", "1.3"]
    assert history[2][1] == AGE_CHANGE
    assert '"one" → 1.' in history[3][1] and '"one" → 11.' in history[3][1]


def test_unused_codelist_is_ignored(tmp_path):
    repo = ScratchRepository(tmp_path)
    repo.commit(IN_PROJECT)
    repo.edit("terms.yaml", "value: U", "value: V")
    repo.edit("terms.yaml", '"1"}', '"1", decode: One}')
    assert get_descriptions(repo.specs)[1:] == [
        ("1.1", 'Codelist AGES: term "1" decode added (One).')
    ]


def test_added_terms_share_one_line(tmp_path):
    repo = ScratchRepository(tmp_path)
    repo.commit(IN_PROJECT)
    repo.edit("terms.yaml", '"1"}', '"1"}, {value: A}, {value: B}, {value: C}, {value: D}')
    assert get_descriptions(repo.specs)[1][1] == 'Codelist AGES: terms "A", "B", "C" and "D" added.'


@pytest.mark.parametrize(
    ("codelist_ids", "expected"),
    [
        (["AGES"], 'Codelist AGES: decode {} for terms "1", "2", "3" and "4".'),
        (["AGES", "IDS"], "Term decode {} for 2 codelists: AGES and IDS."),
    ],
)
def test_added_or_removed_decode_is_no_added_or_removed_term(codelist_ids, expected, tmp_path):
    def make_terms(field):
        items = ", ".join(f'{{value: "{number}"{field}}}' for number in range(1, 5))
        codelists = (
            f"  - {{id: {name}, name: {name}, items: [{items}]}}\n" for name in codelist_ids
        )
        return {"terms.yaml": TERMS.partition("  - ")[0] + "".join(codelists)}

    submission = f"RAW.SUBJECT\n    submission: {{codelist: {codelist_ids[-1]}, {ORIGINS}}}"
    spec = IN_PROJECT["dm.yaml"].replace("RAW.SUBJECT", submission)
    repo = ScratchRepository(tmp_path)
    repo.commit(IN_PROJECT | {"dm.yaml": spec} | make_terms(""))
    repo.commit(make_terms(", decode: Text"))
    repo.commit(make_terms(""))
    texts = [text for _, text in get_descriptions(repo.specs)[1:]]
    assert texts == [expected.format("added"), expected.format("removed")]


@pytest.mark.parametrize(
    ("method", "expected_lines"),
    [
        ("The age.", ["- The age."]),
        ("{description: The age., type: Imputation}", ["- The age.", "type: Imputation"]),
    ],
)
def test_added_method_omits_the_default_type(method, expected_lines, tmp_path):
    repo = ScratchRepository(tmp_path)
    repo.commit(IN_PROJECT)
    repo.edit("dm.yaml", "codelist: AGES", f"codelist: AGES, method: {method}")
    headline, *lines = get_descriptions(repo.specs)[1][1].split("\n")
    assert headline == "Variable AGE: author's method added:"
    assert [line.strip() for line in lines] == expected_lines


def test_long_rule_is_excerpted(repo):
    total = " + ".join(f"RAW.X{number}" for number in range(60))
    repo.edit("dm.yaml", "raw.csv", "raw.parquet")  # its fields need no declared types
    repo.edit("dm.yaml", "RAW.AGE", f"{{aggregate: {{expr: 'SUM({total})', key: [USUBJID]}}}}")
    repo.edit("dm.yaml", "X30 +", "X30 -")
    _, old_text, new_text = get_descriptions(repo.specs)[3][1].split("\n")
    assert (
        old_text.startswith("- Was: […] ")
        and "RAW.X30 + RAW.X31" in old_text
        and "X40" not in old_text
    )
    assert "RAW.X30 - RAW.X31" in new_text and new_text.endswith("[…]")


def test_linked_type_change_is_listed(repo):
    linked = "RAW: {path: dm.csv, schema: dm.yaml}"
    adsl = DM.replace("DM", "ADSL").replace("dm.csv", "adsl.csv").replace("RAW: raw.csv", linked)
    repo.commit({"adsl.yaml": adsl.replace("SUBJECT", "USUBJID")})
    commit_age_label(repo)
    repo.edit("dm.yaml", "type: int", "type: float")
    assert get_descriptions(repo.specs, "ADSL")[1:] == [
        ("1.1", "Input RAW: type of AGE changed from “integer” to “number”.")
    ]


def test_copied_label_change_is_listed(repo):
    linked = DM.replace("RAW: raw.csv", "RAW: {path: dm.csv, schema: dm.yaml}")
    adsl = linked.replace("DM", "ADSL").replace("  path: dm.csv", "  path: adsl.csv")
    columns_offset = adsl.index("  - name")
    repo.commit(
        {"adsl.yaml": adsl[:columns_offset] + "  - copy: {dataset: RAW, columns: [USUBJID, AGE]}"}
    )
    commit_age_label(repo)
    assert get_descriptions(repo.specs, "ADSL")[1:] == [("1.1", AGE_CHANGE)]


def test_file_moves_add_no_row(tmp_path):
    repo = ScratchRepository(tmp_path)
    repo.commit(IN_PROJECT)
    commit_age_label(repo)
    moved = (repo.specs / "dm.yaml").read_text().replace("raw.csv", "../raw.csv")
    project_text = PROJECT.replace("dm.yaml", "sd tm/démo.yml")
    repo.commit({"dm.yaml": None, "sd tm/démo.yml": moved, "project.yaml": project_text})
    repo.commit({"project.yaml": None, "study.yaml": project_text})
    repo.git("mv", "specs", "metadata")
    assert get_descriptions(tmp_path / "metadata") == [("1.0", INITIAL), ("1.1", AGE_CHANGE)]
    repo.run_commit_command("commit", "--message=Move")
    assert get_descriptions(tmp_path / "metadata") == [("1.0", INITIAL), ("1.1", AGE_CHANGE)]


def test_move_with_low_similarity_is_followed(repo):
    padded = "# Much more text than before.\n" * 100 + DM.replace("label: Age", "label: Years")
    repo.commit({"dm.yaml": None, "sdtm/spec.yaml": padded})
    assert get_descriptions(repo.specs) == [("1.0", INITIAL), ("1.1", AGE_CHANGE)]


def test_extracting_a_parent_adds_no_row(repo):
    repo.commit({"dm.yaml": None, "base.yaml": DM, "final.yaml": HEADER + "parent: base.yaml\n"})
    assert get_descriptions(repo.specs) == [("1.0", INITIAL)]


def test_input_moved_with_its_spec_adds_no_row(tmp_path):
    repo = ScratchRepository(tmp_path)
    adsl = DM.replace("DM", "ADSL").replace("raw.csv", "../one/dm.csv")
    repo.commit({"one/dm.yaml": DM, "adam/adsl.yaml": adsl})
    repo.commit(
        {"one/dm.yaml": None, "two/dm.yaml": DM, "adam/adsl.yaml": adsl.replace("one", "two")}
    )
    repo.edit("adam/adsl.yaml", "two/", "three/")
    assert get_descriptions(repo.specs / "adam", "ADSL")[1:] == [
        ("1.1", "Input RAW: file changed from “../two/dm.csv” to “../three/dm.csv”.")
    ]


def test_renamed_dataset_keeps_history(repo):
    repo.commit({"dm.yaml": None, "dc.yaml": DM.replace("domain: DM", "domain: DC")})
    assert get_descriptions(repo.specs, "DC")[1:] == [
        ("1.1", "Dataset DC: name changed from “DM” to “DC”.")
    ]


def test_new_dataset_does_not_inherit_removed_history(repo):
    repo.commit({"dm.yaml": None, "vs.yaml": DM.replace("DM", "VS").replace("AGE", "HT")})
    assert get_rows(repo.specs, "VS") == [("1.0", "2025-01-02", "Programmer A", INITIAL)]


@pytest.mark.parametrize("name", ["dm.yaml", "sdtm/demographics.yaml"])
def test_deleted_and_restored_dataset(repo, name):
    repo.commit({"dm.yaml": None}, "Programmer B")
    repo.commit({"notes.txt": "x"})
    write_files(repo.specs, {"dm.yaml": DM})
    assert get_descriptions(repo.specs)[-1] == (
        "Draft",
        "Dataset restored as it was. Not yet committed.",
    )
    (repo.specs / "dm.yaml").unlink()
    repo.commit({name: DM.replace("label: Age", "label: Years")})
    assert get_rows(repo.specs)[1:] == [
        ("1.1", "2025-01-02", "Programmer B", "Dataset removed."),
        ("1.2", "2025-01-04", "Programmer A", f"Dataset restored.\n{AGE_CHANGE}"),
    ]


def test_unreadable_revisions_share_one_row(repo):
    repo.commit({"dm.yaml": DM.replace("label: Age", "label: Years") + "["}, "Programmer B")
    repo.edit("dm.yaml", "RAW.AGE\n[", "RAWW.AGE\n", "Programmer B")
    repo.edit("dm.yaml", "RAWW", "RAW", "Programmer C")
    _, broken, fixed = get_rows(repo.specs)
    assert broken[:3] == ("", "2025-01-02", "Programmer B")
    assert broken[3].startswith("2 revisions, up to 2025-01-03, cannot be read")
    assert fixed == ("1.1", "2025-01-04", "Programmer B, Programmer C", AGE_CHANGE)


def test_reverted_error_adds_no_version(repo):
    repo.commit({"dm.yaml": DM + "["})
    write_files(repo.specs, {"dm.yaml": DM})
    assert get_descriptions(repo.specs)[2][1].startswith(
        "The error is mended, with no change in meaning."
    )
    repo.commit()
    _, (version, text) = get_descriptions(repo.specs)
    assert version == "" and text.endswith("the meaning was the same as before.")


def test_unreadable_first_commit_is_not_initial_version(tmp_path):
    repo = ScratchRepository(tmp_path)
    repo.commit({"dm.yaml": DM.replace("derivation", "derive", 1) + "["})
    repo.commit({"dm.yaml": DM})
    broken, first = get_descriptions(repo.specs)
    assert broken[1].startswith("This revision cannot be read")
    assert first == ("1.0", "First version that can be read, with 2 variables.")


def test_merged_branch_keeps_its_rows(repo):
    repo.git("switch", "--create", "work")
    commit_age_label(repo, author="Programmer B")
    commit_id_label(repo, author="Programmer C")
    on_branch, build_info = get_rows(repo.specs), load_document(repo.specs).build_info
    repo.git("switch", "main")
    repo.commit({"notes.txt": "x"})
    repo.merge("work")
    assert [row[2:] for row in on_branch[1:]] == [
        ("Programmer B", AGE_CHANGE),
        ("Programmer C", ID_CHANGE),
    ]
    assert get_rows(repo.specs) == on_branch
    assert load_document(repo.specs).build_info == build_info


@pytest.mark.parametrize("merges_main_first", [False, True])
def test_two_sided_merge_keeps_numbers_and_author(repo, merges_main_first):
    repo.git("switch", "--create", "work")
    commit_age_label(repo, author="Programmer B")
    repo.edit("dm.yaml", "domain: DM", "domain: DM # a comment", "Programmer D")
    repo.git("switch", "main")
    commit_id_label(repo)
    before = get_rows(repo.specs)
    if merges_main_first:
        repo.git("switch", "work")
        repo.merge("main", "Programmer B")
        repo.git("switch", "main")
    repo.merge("work", "Programmer C")
    *earlier, (version, _, author, text) = get_rows(repo.specs)
    assert earlier == before
    assert (version, author, text) == (
        "1.2",
        "Programmer B",
        f"{AGE_CHANGE} Merged by Programmer C.",
    )


def test_merge_author_excludes_move_commits(repo):
    repo.git("switch", "--create", "work")
    repo.commit({"dm.yaml": None, "first.yaml": DM}, "Programmer D")
    commit_age_label(repo, "first.yaml", "Programmer B")
    repo.git("mv", "specs/first.yaml", "specs/second.yaml")
    repo.commit(author="Programmer D")
    repo.git("switch", "main")
    commit_id_label(repo)
    repo.merge("work")
    assert [row[2] for row in get_rows(repo.specs)] == [
        "Programmer A",
        "Programmer A",
        "Programmer B",
    ]


def test_discarded_branch_adds_no_row(repo):
    repo.git("switch", "--create", "work")
    commit_age_label(repo)
    repo.git("switch", "main")
    repo.run_commit_command("merge", "--strategy=ours", "--no-edit", "work")
    assert get_descriptions(repo.specs) == [("1.0", INITIAL)]


def test_uncommitted_changes_are_a_draft(repo):
    write_files(repo.specs, {"dm.yaml": "# A comment\n" + DM})
    assert len(get_rows(repo.specs)) == 1
    write_files(repo.specs, {"dm.yaml": DM.replace("label: Age", "label: Years")})
    assert get_rows(repo.specs)[1:] == [("Draft", "", "", f"{AGE_CHANGE} Not yet committed.")]
    repo.commit()
    assert get_descriptions(repo.specs)[1:] == [("1.1", AGE_CHANGE)]


def test_versions_follow_tags(repo):
    repo.git("tag", "spec-v1")
    commit_age_label(repo)
    repo.git("tag", "other")
    commit_id_label(repo)
    repo.git("tag", "--annotate", "--message=Sent", "spec-v2")
    repo.edit("dm.yaml", "Years", "Age")
    write_files(repo.specs, {"yamaa-docs.yaml": "version_tags: spec-v*\n"})
    assert [row[0] for row in get_rows(repo.specs)] == [
        "spec-v1",
        "spec-v2",
        "spec-v2",
        "Unreleased",
    ]


def test_shallow_clone_uses_commit_ids(repo, tmp_path):
    commit_age_label(repo)
    commit_id_label(repo)
    repo.git("clone", "--depth=2", repo.directory.as_uri(), tmp_path / "copy")
    ids = [repo.git("rev-parse", name)[:8] for name in ("HEAD~", "HEAD")]
    shallow_note = "Earlier revisions are not shown: this copy of the specs is a shallow clone."
    assert get_rows(tmp_path / "copy" / "specs") == [
        (ids[0], "2025-01-02", "", shallow_note),
        (ids[1], "2025-01-03", "Programmer A", ID_CHANGE),
    ]
    ScratchRepository(tmp_path / "copy", initialise=False).git("fetch", "--unshallow")
    assert get_rows(tmp_path / "copy" / "specs") == get_rows(repo.specs)


def test_worktree_uses_its_own_head(repo, tmp_path):
    commit_age_label(repo)
    repo.git("worktree", "add", "--detach", tmp_path / "tree")
    commit_id_label(repo)
    assert get_descriptions(tmp_path / "tree" / "specs") == [("1.0", INITIAL), ("1.1", AGE_CHANGE)]


def test_crlf_checkout_has_same_history_and_build_info(repo, tmp_path):
    commit_age_label(repo)
    repo.git("clone", "--config=core.autocrlf=true", repo.directory, tmp_path / "copy")
    copy = tmp_path / "copy" / "specs"
    assert b"\r\n" in (copy / "dm.yaml").read_bytes()
    assert get_rows(copy) == get_rows(repo.specs)
    assert load_document(copy).build_info == load_document(repo.specs).build_info


def test_submodule_parent_is_read_at_pinned_commit(tmp_path):
    library, repo = ScratchRepository(tmp_path / "library"), ScratchRepository(tmp_path / "study")
    library.commit({"base.yaml": DM})
    repo.git("submodule", "add", library.directory, "library")
    repo.commit({"dm.yaml": HEADER + "parent: ../library/specs/base.yaml\n"})
    commit_age_label(ScratchRepository(repo.directory / "library", initialise=False), "base.yaml")
    repo.commit()
    assert get_descriptions(repo.specs) == [("1.0", INITIAL), ("1.1", AGE_CHANGE)]


def test_external_parent_is_reported(tmp_path):
    write_files(tmp_path, {"base.yaml": DM})
    repo = ScratchRepository(tmp_path / "study")
    repo.commit({"dm.yaml": HEADER + "parent: ../../base.yaml\n"})
    outside = "Changes to a file that lies outside the repository are not shown: base.yaml."
    assert get_descriptions(repo.specs) == [("1.0", f"{INITIAL} {outside}")]


@pytest.mark.skipif(os.name == "nt", reason="links need privileges on Windows")
def test_specs_behind_a_symlink(repo, tmp_path):
    commit_age_label(repo)
    (tmp_path / "link").symlink_to(repo.specs)
    assert get_rows(tmp_path / "link") == get_rows(repo.specs)


@pytest.mark.parametrize("state", ["empty", "untracked", "ignored"])
def test_uncommitted_specs_have_one_draft_row(tmp_path, state):
    repo = ScratchRepository(tmp_path)
    if state != "empty":
        repo.commit({".gitignore": "*.yaml" if state == "ignored" else ""})
    write_files(repo.specs, {"dm.yaml": DM})
    os.utime(repo.specs / "dm.yaml", (0, 1_600_000_000))
    assert get_rows(repo.specs) == [
        ("Draft", "2020-09-13", "", "Initial generation. Not yet committed.")
    ]


def test_no_repository_gives_one_row(tmp_path):
    write_files(tmp_path, {"dm.yaml": DM})
    os.utime(tmp_path / "dm.yaml", (0, 1_600_000_000))
    assert get_rows(tmp_path) == [("1.0", "2020-09-13", "", "Initial generation")]


def test_author_email_domain_is_removed(repo):
    commit_age_label(repo, author="programmer.b@example.com")
    assert get_rows(repo.specs)[1][2] == "programmer.b"


def test_large_change_group_is_truncated(tmp_path):
    def make_spec(length, source):
        names = [f"V{number}" for number in range(100)]
        column = "  - {name: %s, type: str, derivation: RAW.X, submission: {length: %d, %s}}\n"
        header = DM.replace("USUBJID, AGE]", f"USUBJID, AGE, {', '.join(names)}]")
        columns = "".join(column % (name, length, ORIGINS) for name in names)
        return header.replace("RAW.AGE", source) + columns + "model: SDTM\n"

    repo = ScratchRepository(tmp_path)
    repo.commit({"dm.yaml": make_spec(8, "RAW.AGE")})
    repo.commit({"dm.yaml": make_spec(20, "RAW.YEARS")})
    rule, _, _, lengths = get_descriptions(repo.specs)[1][1].split("\n")
    assert rule == "Variable AGE: rule changed:"
    assert lengths.startswith("Length changed from 8 to 20 for 100 variables: V0, V1, ")
    assert lengths.endswith(", V24 and 75 more.")


def test_build_time_prefers_source_date_epoch_to_last_commit(repo, monkeypatch):
    commit_age_label(repo)
    repo.commit({"notes.txt": "x"})
    assert load_document(repo.specs).build_info.time == datetime(2025, 1, 2, 12, tzinfo=UTC)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    assert load_document(repo.specs).build_info.time == datetime(1970, 1, 1, tzinfo=UTC)


def test_committed_site_is_not_stale(repo, tmp_path):
    assert run_cli("build", repo.specs, "-o", repo.directory / "site").exit_code == 0
    repo.commit()
    shutil.copytree(repo.directory, tmp_path / "copy", copy_function=shutil.copyfile)
    for directory in (repo.directory, tmp_path / "copy"):
        result = run_cli("build", directory / "specs", "-o", directory / "site", "--check")
        assert result.exit_code == 0, result.output


def test_studies_share_git_processes(tmp_path, monkeypatch):
    repo = ScratchRepository(tmp_path)
    for label in ("Age", "Years"):
        repo.commit(
            {f"s{n}/dm.yaml": DM.replace("label: Age", f"label: {label}") for n in range(20)}
        )
    popen_calls, popen = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *a, **k: popen_calls.append(a) or popen(*a, **k)
    )
    assert [len(study.revisions["DM"]) for study in load_publication(repo.specs)[0].studies] == [
        2
    ] * 20
    assert len(popen_calls) <= 3


def test_rebuild_with_the_same_cache_reads_no_revision(repo, monkeypatch):
    def build_revisions(cache):
        study, repositories = load_document(repo.specs), RepositoryCache(cache.commits)
        return build_histories(study.study, study.settings, study.build_info, repositories, cache)

    commit_age_label(repo)
    cache = HistoryCache()
    expected = build_revisions(cache)
    monkeypatch.setattr(versions, "read_dataset", lambda *arguments: pytest.fail("read again"))
    assert build_revisions(cache) == expected
    with pytest.raises(pytest.fail.Exception, match="read again"):
        build_revisions(HistoryCache())
