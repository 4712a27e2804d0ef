"""Seeded specs with working variables at every position and phase, and records to run them on."""

import csv

_FIELD_VALUES = {
    "T": ["A", "B", "C"],
    "TEXT": ["ab", "Ab", "b", ""],
    "DIGITS": ["1", "07", "12", ""],
    "DAY": ["2024-02-28", "2024-03-01", "2024-03", ""],
    "N": ["1", "2", "5", ""],
}
FAULTY_VALUES = {"TEXT": "zz", "DIGITS": "x", "DAY": "soon", "N": "0"}
"""For each field, a value that stops some operations."""
_RECODED_TEXT = {"ab": "AB", "Ab": "AB", "AB": "b", "b": "b", "B": "b", "a": "b", "Y": "b"}
_RECORD_COUNT = 6
_VARIABLE_COUNT = 9


def write_records(random, directory, faulty_field):
    """Write `r.csv`, with one faulty value unless `faulty_field` is None, and `dm.csv`."""
    records = [
        {"ID": str(number)} | {name: random.choice(pool) for name, pool in _FIELD_VALUES.items()}
        for number in range(_RECORD_COUNT)
    ]
    if faulty_field:
        random.choice(records)[faulty_field] = FAULTY_VALUES[faulty_field]
    # The ID of a row is that of its record after an "S", so the two phases join different records.
    subjects = [
        {"ID": f"{prefix}{number}", "TEXT": random.choice(_FIELD_VALUES["TEXT"])}
        for prefix in ("", "S")
        for number in range(_RECORD_COUNT)
    ]
    for file_name, rows in (("r.csv", records), ("dm.csv", subjects)):
        with (directory / file_name).open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)


def build_spec(columns, rows, output_names):
    """Return a spec over the files of `write_records`, with an ID before `columns`."""
    id_column = {"name": "ID", "type": "str", "derivation": {"str_template": "S{R.ID}"}}
    return {
        "yamaa": "1.0",
        "type": "spec",
        "model": "ADaM",
        "domain": "OUT",
        "keys": ["ID"],
        "input": {
            "R": {"path": "r.csv", "types": {"N": "int"}},
            "DM": {"path": "dm.csv", "key": ["ID"]},
        },
        "output": {"path": "out.csv", "columns": ["ID", *output_names]},
        "columns": [column | {"label": column["name"]} for column in (id_column, *columns)],
    } | ({"rows": rows} if rows else {"base": "R"})


def generate_spec(random):
    return _SpecGenerator(random).generate_spec()


class _SpecGenerator:
    def __init__(self, random):
        self._random = random
        self._rows = [
            {"id": name, "dataset": "R", "filter": f"R.T = '{name.upper()}'", "derivations": {}}
            for name in "ab"[: random.choice([0, 1, 2, 2])]
        ]
        self._columns = []
        self._names_by_type = {"str": [], "int": [], "date": []}
        self._unread_names = {}

    def generate_spec(self):
        random = self._random
        self._add_variable("KIND", "str", None, [f"'{row['id']}'" for row in self._rows])
        # A template cannot read a window over all rows, so its variables come first.
        template_variable_count = random.randrange(_VARIABLE_COUNT) if self._rows else 0
        filters_variable = random.random() < 0.3
        for index in range(_VARIABLE_COUNT):
            is_early = index < template_variable_count
            in_template = is_early and random.random() < 0.7
            allows_window = not is_early or (in_template and not filters_variable)
            value_type, derivation = self._generate_derivation(allows_window, not is_early)
            if in_template:
                self._add_variable(f"V{index}", value_type, None, [derivation] * len(self._rows))
            else:
                self._add_variable(f"V{index}", value_type, derivation, [])
            self._names_by_type[value_type].append(f"V{index}")
            self._unread_names[f"V{index}"] = None
            if index + 1 == template_variable_count and filters_variable:
                self._rows[0]["filter"] += f" AND NOT ({self._generate_condition()})"
        return build_spec(self._columns, self._rows, list(self._unread_names))

    def _add_variable(self, name, value_type, derivation, template_derivations):
        self._columns.append({"name": name, "type": value_type})
        if not template_derivations:
            self._columns[-1]["derivation"] = derivation
        for row, template_derivation in zip(self._rows, template_derivations, strict=False):
            row["derivations"][name] = template_derivation

    def _choose_name(self, value_type):
        name = self._random.choice(self._names_by_type[value_type][-2:])
        self._unread_names.pop(name, None)
        return name

    def _choose_type(self):
        return self._random.choice([key for key, names in self._names_by_type.items() if names])

    def _generate_condition(self):
        value_type = self._choose_type()
        tests = {"str": ["= 'AB'"], "int": ["= 1", "= 1", "> 0"], "date": []}[value_type]
        test = self._random.choice([*tests, "IS NULL", "IS NOT NULL"])
        return f"{self._choose_name(value_type)} {test}"

    def _generate_derivation(self, allows_window, allows_aggregate):
        random = self._random
        if not self._unread_names or random.random() < 0.35:
            return random.choice(_list_source_derivations(allows_window, allows_aggregate))
        value_type = self._choose_type()
        name = self._choose_name(value_type)
        if random.random() < 0.4:
            condition = "KIND = 'a'" if random.random() < 0.4 else self._generate_condition()
            return value_type, {"case": [{"when": condition, "then": name}]}
        other_name = random.choice(self._names_by_type[value_type])
        return random.choice(_list_operations(value_type, name, other_name, allows_window))


def _list_source_derivations(allows_window, allows_aggregate):
    derivations = [
        ("str", "R.TEXT"),
        ("str", "DM.TEXT"),
        ("int", "R.N"),
        ("int", "R.DIGITS"),
        ("date", {"to_date": {"source": "R.DAY"}}),
        ("str", {"str_case": {"source": "DM.TEXT", "to": "upper"}}),
        ("str", {"str_extract": {"source": "R.TEXT", "pattern": "a|z", "no_match": None}}),
    ]
    if allows_window:
        derivations += [("int", {"row_number": {"window": {"order_by": ["ID"]}}})] * 2
    if allows_aggregate:
        count = {"expr": "COUNT(DM.TEXT)", "filter": "DM.TEXT <> 'b'"}
        derivations.append(("int", {"aggregate": count}))
    return derivations


def _list_operations(value_type, name, other_name, allows_window):
    operations = {
        "str": [
            ("str", {"str_case": {"source": name, "to": "upper"}}),
            ("int", {"str_length": {"source": name}}),
            ("str", {"mapping": {"source": name, "dict": _RECODED_TEXT}}),
        ],
        "int": [
            ("int", f"{name} - {other_name}"),
            ("int", f"2 * {name}"),
            ("int", f"MOD(7, {name})"),
            ("str", name),
        ],
        "date": [
            ("int", {"study_day": {"source": name, "reference": other_name}}),
            ("int", {"to_epoch_day": {"source": name}}),
            ("date", {"shift": {"type": "date", "source": name, "days": 3}}),
        ],
    }[value_type]
    operations += [(value_type, name), ("str", {"flag": f"{name} IS NOT NULL"})]
    if allows_window:
        window = {"order_by": ["ID"]}
        operations.append((value_type, {"locf": {"source": name, "window": window}}))
    return operations
