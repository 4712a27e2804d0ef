"""Read the fixtures in `wording/*.md` and complete them into runnable specs.

A fixture is a `##` section that holds, in this order:

- prose, and optionally `Engine: 0.5.0` (yamaa 0.5.0 syntax) or `Since: 0.9, rule TIME-12`
  (no engine that we test with can run it);
- a `yaml` block with a few lines of spec, then any further files, each named after the block's
  language (`yaml dict.yaml`). A `project.yaml` is the entry; otherwise `spec.yaml` is;
- a `text` block with the sentences that are generated from the spec;
- claims, each a `###` heading. Headings that follow each other share the proof below them.

A proof is made of these parts:

    **DM**            a table of input records; a header may carry a type, as in `AGE:int`
    **raw.csv**       a table written to that file, which is not an input of the spec
    **Gives**         a table of all output rows, in order; only the columns listed are compared
    **Writes**        the whole text of the saved `out.csv`, but for the automatic ID column
    **Stops:** code   the run fails with this condition
    **Warns:** code   beside `Gives`: the run succeeds and reports this condition

An empty cell is missing, and a cell in double quotes is exactly that text (`" 12"`, `""`).
A proof reuses the earlier input tables, and their types, that it does not restate.

Nothing here needs the engine.
"""

import json
import posixpath
import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import yaml

WORDING = Path(__file__).parents[1] / "wording"
SPEC = "spec.yaml"
PROJECT = "project.yaml"
OLDER_ENGINE = "0.5.0"


@dataclass
class Table:
    columns: list[str]
    types: dict[str, str]
    rows: list[list[str | None]]

    def add_id_column(self):
        """Return this table with an ID column that counts from 1, unless it already has one."""
        if "ID" in self.columns:
            return self
        rows = [[str(number), *row] for number, row in enumerate(self.rows, 1)]
        return Table(["ID", *self.columns], {"ID": "int", **self.types}, rows)

    def render_csv(self):
        def quote_cell(value):
            return "" if value is None else '"' + value.replace('"', '""') + '"'

        return "".join(",".join(map(quote_cell, row)) + "\n" for row in [self.columns, *self.rows])


@dataclass
class Proof:
    claims: list[str]
    line: int
    tables: dict[str, Table]
    expected_output: Table | None = None
    expected_file: Table | None = None
    expected_error: str | None = None
    expected_warning: str | None = None

    @property
    def has_outcome(self):
        return bool(self.expected_output or self.expected_file or self.expected_error)


@dataclass
class Fixture:
    """One `##` section. Spans are `(start, stop)` slices of the file's lines, from 0.

    `sentences_span` covers the `text` block with its fences. Where there is no such block,
    it is the empty slice that follows the last file block.
    """

    path: Path
    title: str
    span: tuple[int, int]
    prose: str = ""
    engine: str | None = None
    since: str | None = None
    files: dict[str, str] = field(default_factory=dict)
    sentences: str | None = None
    sentences_span: tuple[int, int] = (0, 0)
    tables: dict[str, Table] = field(default_factory=dict)
    proofs: list[Proof] = field(default_factory=list)

    @property
    def id(self):
        return f"{self.path.stem}/{re.sub(r'[^a-z0-9]+', '-', self.title.lower()).strip('-')}"

    @property
    def domain(self):
        return str(_get_last_value(self._load_layers(SPEC).values(), "domain") or "OUT")

    @property
    def producer_files(self):
        """The specs that must run first, because no table supplies their output."""
        return [
            file
            for name, file, path in _find_producers(self._load_layers(SPEC))
            if file in self.files and not {name, path} & self.tables.keys()
        ]

    def write(self, directory, proof=None):
        """Write the completed spec and the data of `proof` to `directory`; return the entry file.

        Without `proof`, write the fixture's first tables.
        """
        tables = dict(proof.tables if proof else self.tables)
        layers = self._load_layers(SPEC)
        texts = self.files | _complete_spec(layers, tables)
        documents = dict(layers)
        for _, producer, _ in _find_producers(layers):
            if producer in self.files:
                documents |= self._load_layers(producer)
        for name, document in documents.items():
            texts[name] = _dump_yaml(self._build_header("spec") | document)
        if PROJECT in self.files:
            texts[PROJECT] = _dump_yaml(
                self._build_header("project") | _load_yaml(self.files[PROJECT])
            )
        for name, text in texts.items():
            target = Path(directory, name)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(text.encode())
        return Path(directory, PROJECT if PROJECT in self.files else SPEC)

    def _build_header(self, kind):
        if self.engine == OLDER_ENGINE:
            return {"schema_version": "1.0"}
        return {"yamaa": "1.0", "type": PlainScalar(kind)}

    def _load_layers(self, name):
        """Return the file `name` and its parents and includes, by file name, in merge order."""
        document = _load_yaml(self.files[name])
        layers = {}
        for link in [document.get("parent"), *_get_list(document, "include")]:
            if link and _resolve_link(name, link) in self.files:
                layers |= self._load_layers(_resolve_link(name, link))
        return layers | {name: document}


@cache
def load_fixtures():
    return [fixture for path in sorted(WORDING.glob("*.md")) for fixture in parse_fixtures(path)]


# Markdown

_BLOCK = re.compile(
    r"^```(?P<info>[^\n]*)\n(?P<code>(?s:.*?))^```$"
    r"|^\#\# (?P<title>.+)"
    r"|^\#\#\# (?P<claim>.+)"
    r"|^\*\*(?P<outcome>Stops|Warns):\*\* *`?(?P<condition>\w+).*"
    r"|^\*\*(?P<name>[\w./-]+)\*\*\s*\n(?P<table>(?:\|.*\n?)+)"
    r"|^(?P<tag>Engine|Since): *(?P<value>.+)"
    r"|^(?P<prose>.+)",
    re.MULTILINE,
)
_OUTCOME_ATTRIBUTES = frozendict(
    Gives="expected_output",
    Writes="expected_file",
    Stops="expected_error",
    Warns="expected_warning",
)


def parse_fixtures(path):
    """Parse the fixtures of the Markdown file at `path`."""
    text = path.read_text(encoding="utf-8")
    fixtures = []
    for block in _BLOCK.finditer(text):
        line = text.count("\n", 0, block.start())
        if block["title"]:
            if fixtures:
                fixtures[-1].span = (fixtures[-1].span[0], line)
            fixtures.append(Fixture(path, block["title"].strip(), (line, len(text.splitlines()))))
        elif fixtures:
            try:
                _add_block(fixtures[-1], block, line)
            except ValueError as error:
                raise ValueError(f"{path.name}:{line + 1}: {error}") from None
    for fixture in fixtures:
        if SPEC not in fixture.files:
            raise ValueError(f"{path.name}:{fixture.span[0] + 1}: the fixture has no yaml block")
        _join_trailing_claims(fixture)
    return fixtures


def _add_block(fixture, block, line):
    proof = fixture.proofs[-1] if fixture.proofs else None
    if block["info"] is not None:
        _add_code_block(fixture, block, line)
    elif block["tag"]:
        setattr(fixture, block["tag"].lower(), block["value"].strip())
    elif block["prose"]:
        if block["prose"].startswith("|"):
            raise ValueError("a table needs a name, such as **DM** or **Gives**")
        if not proof:
            fixture.prose = f"{fixture.prose} {block['prose']}".strip()
    elif block["claim"]:
        if proof and not proof.has_outcome:
            proof.claims.append(block["claim"])
        else:
            tables = proof.tables if proof else fixture.tables
            fixture.proofs.append(Proof([block["claim"]], line + 1, dict(tables)))
    elif block["outcome"] or block["name"] in ("Gives", "Writes"):
        attribute = _OUTCOME_ATTRIBUTES[block["outcome"] or block["name"]]
        if not proof or getattr(proof, attribute):
            raise ValueError("each outcome requires its own ### claim")
        setattr(proof, attribute, block["condition"] or _parse_table(block["table"]))
    else:
        name, table = block["name"], _parse_table(block["table"])
        first = fixture.tables.setdefault(name, table)
        table.types = {c: t for c, t in first.types.items() if c in table.columns} | table.types
        if proof:
            proof.tables[name] = table


def _add_code_block(fixture, block, line):
    stop = line + block[0].count("\n") + 1
    language, _, name = block["info"].strip().partition(" ")
    if language == "text" and not name:
        fixture.sentences, fixture.sentences_span = block["code"], (line, stop)
        return
    name = name.strip() or SPEC
    if name in fixture.files:
        raise ValueError(f"duplicate file block {name}")
    fixture.files[name] = block["code"]
    if fixture.sentences is None:
        fixture.sentences_span = (stop, stop)


def _join_trailing_claims(fixture):
    """Attach a final claim that has no outcome to the preceding proof."""
    if len(fixture.proofs) > 1:
        previous, last = fixture.proofs[-2:]
        if not last.has_outcome and last.tables == previous.tables:
            previous.claims += fixture.proofs.pop().claims


def _parse_table(text):
    header, delimiter_row, *rows = (
        [_parse_cell(cell) for cell in re.split(r"(?<!\\)\|", line.strip())[1:-1]]
        for line in text.splitlines()
    )
    if not all(cell and set(cell) <= set("-:") for cell in delimiter_row):
        raise ValueError("the second line of a table must be a delimiter row")
    if any(len(row) != len(header) for row in rows):
        raise ValueError(f"each row must have {len(header)} cells, like the header")
    fields = [cell.partition(":") for cell in header]
    return Table([name for name, _, _ in fields], {n: t for n, _, t in fields if t}, rows)


def _parse_cell(text):
    text = text.strip().replace("\\|", "|")
    if len(text) > 1 and text[0] == text[-1] == '"':
        return text[1:-1]
    return text or None


# Completing a spec


def _complete_spec(layers, tables):
    """Add the required fields that `layers` omit; return the text of each data file."""
    spec, documents = layers[SPEC], list(layers.values())
    names = _list_input_names(documents, tables)
    templates = [*_get_list(document, "rows") for document in documents]
    if not _get_last_value(documents, "domain"):
        spec["domain"] = "OUT"
    if len(names) > 1 and not templates and not _get_last_value(documents, "base"):
        spec["base"] = names[0]
    if not _get_last_value(documents, "keys"):
        spec["keys"] = ["ID"]
        if "ID" not in _list_column_names(documents):
            base = (
                _get_last_value(documents, "base")
                or _get_last_value(templates, "dataset")
                or names[0]
            )
            id_type = "int"
            if base in tables:
                tables[base] = tables[base].add_id_column()
                id_type = tables[base].types.get("ID", "str")
            column = {"name": "ID", "type": id_type, "derivation": f"{base}.ID"}
            spec["columns"] = [column, *_get_list(spec, "columns")]
    if not _get_last_value(documents, "output"):
        spec["output"] = {}
    output = _get_last_value(documents, "output")
    output.setdefault("path", "out.csv")
    output.setdefault("columns", _list_column_names(documents))

    files = {name: table.render_csv() for name, table in tables.items() if "." in name}
    for name in names:
        files |= _complete_input(layers, name, tables.get(name))
    return files


def _complete_input(layers, name, table):
    declaration, path = {}, None
    for file, document in layers.items():
        source = _get_input_declaration(document, name)
        declaration |= source
        if source.get("path"):
            path = _resolve_link(file, source["path"])
    if path and declaration.get("relative_to") == "entry":
        path = declaration["path"]
    added_fields = {}
    if not path:
        path = added_fields["path"] = f"{name.lower()}.csv"
    if table and table.types:
        added_fields["types"] = table.types | _get_input_declaration(layers[SPEC], name).get(
            "types", {}
        )
    if added_fields:
        source = _get_input_declaration(layers[SPEC], name) | added_fields
        # The engine rejects a long form that is equivalent to the short form.
        layers[SPEC].setdefault("input", {})[name] = path if list(source) == ["path"] else source
    byte_order_mark = "\ufeff" if declaration.get("byte_order_mark") == "true" else ""
    return {path: byte_order_mark + table.render_csv()} if table else {}


def _list_input_names(documents, tables):
    """Return the inputs in `tables`, then the declared ones; if none, the referenced ones."""
    names = [name for name in tables if "." not in name]
    names += [name for document in documents for name in document.get("input") or {}]
    if not names:
        local_names = {
            member["id"]
            for document in documents
            for member in _get_list(document, "intermediates")
        }
        local_names |= {"SELF", _get_last_value(documents, "domain") or "OUT"}
        referenced_names = re.findall(
            r'(?:"dataset": "|\b(?=\w+\.[A-Z*]))([A-Z]\w*)', json.dumps(documents)
        )
        names = [name for name in referenced_names if name not in local_names]
    return list(dict.fromkeys(names)) or ["DM"]


def _list_column_names(documents):
    names = []
    for document in documents:
        for column in _get_list(document, "columns"):
            names += column["copy"]["columns"] if "copy" in column else [column["name"]]
    return list(dict.fromkeys(names))


def _find_producers(layers):
    """Yield the name, the producing spec and the data file of each linked input."""
    for file, document in layers.items():
        for name in document.get("input") or {}:
            source = _get_input_declaration(document, name)
            if source.get("schema"):
                yield name, _resolve_link(file, source["schema"]), source.get("path")


def _get_input_declaration(document, name):
    source = (document.get("input") or {}).get(name, {})
    return source if isinstance(source, dict) else {"path": source}


def _get_list(document, key):
    value = document.get(key)
    return value if isinstance(value, list) else []


def _get_last_value(documents, key):
    return next((document[key] for document in reversed(documents) if key in document), None)


def _resolve_link(file, link):
    return posixpath.normpath(posixpath.join(posixpath.dirname(file), link))


# YAML. PyYAML resolves scalars as YAML 1.1 does, so they are carried through as text.


class PlainScalar(str):
    """A scalar that was written without quotes, and must be dumped without them."""


def _load_yaml(text):
    def convert_node(node):
        if isinstance(node, yaml.MappingNode):
            return {convert_node(key): convert_node(value) for key, value in node.value}
        if isinstance(node, yaml.SequenceNode):
            return [convert_node(item) for item in node.value]
        return node.value if node.style else PlainScalar(node.value)

    node = yaml.compose(text, Loader=yaml.BaseLoader)
    return convert_node(node) if node else {}


def _dump_yaml(document):
    return "".join(line + "\n" for line in _render_yaml_lines(document))


def _render_yaml_lines(value):
    if isinstance(value, PlainScalar):
        yield value
    elif isinstance(value, str) or not value:
        yield json.dumps(value)
    elif isinstance(value, list):
        for item in value:
            first, *rest = _render_yaml_lines(item)
            yield f"- {first}"
            yield from (f"  {line}" for line in rest)
    else:
        for key, item in value.items():
            name = next(_render_yaml_lines(key))
            if isinstance(item, str) or not item:
                yield f"{name}: {next(_render_yaml_lines(item))}"
            else:
                yield f"{name}:"
                yield from (f"  {line}" for line in _render_yaml_lines(item))
