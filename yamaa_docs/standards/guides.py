"""Parsers of the CDISC Library exports of an implementation guide: tables and JSON."""

import re
from collections.abc import Iterator
from typing import Any

from ..common.problems import Location, make_input_error
from .model import NCI_CODE_PATTERN, GuideDataset, GuideVariable
from .tables import StandardTable

_TYPES = ("Char", "Num")
_CORE_VALUES = ("Req", "Exp", "Cond", "Perm")
_WHOLE_NUMBER = re.compile(r"([0-9]{1,9})([.,]0+)?")


def parse_guide_table(table: StandardTable) -> list[GuideDataset]:
    is_analysis = table.kind in ("analysis_variables", "structures")
    name_header = "Data Structure Name" if is_analysis else "Dataset Name"
    if table.kind in ("datasets", "structures"):
        rows = table.iterate_columns("Version", name_header, "Dataset Label", "Class", "Subclass")
        return [
            GuideDataset(title, is_analysis, name, label, observation_class, subclass, ())
            for _, (title, name, label, observation_class, subclass) in rows
            if name
        ]
    variables_by_dataset: dict[tuple[str, str], list[GuideVariable]] = {}
    classes: dict[str, str] = {}
    for location, cells in table.iterate_columns(
        *("Version", name_header, "Class", "Variable Name", "Variable Label", "Type", "Core"),
        *("Role", "Variable Order", "CDISC CT Codelist Code(s)", "Value List", "Value List Value"),
    ):
        title, dataset_name, observation_class, name, label, type_name, core, *details = cells
        if not (dataset_name and name):
            continue  # a note, or a variable of a general observation class
        role, order, codes, *value_lists = details
        values = [value.strip() for value in "".join(value_lists).split(";")]
        variable = _build_variable(
            name, label, type_name, core, role, order, codes, values, location
        )
        variables_by_dataset.setdefault((title, dataset_name), []).append(variable)
        classes[dataset_name] = observation_class
    return [
        GuideDataset(title, is_analysis, name, "", classes[name], "", tuple(variables))
        for (title, name), variables in variables_by_dataset.items()
    ]


def parse_guide_json(guide: dict[str, Any], location: Location) -> Iterator[GuideDataset]:
    """Yield the datasets of `guide`: a whole guide, or one ADaM data structure."""
    is_structure = "analysisVariableSets" in guide
    title = "" if is_structure else str(guide.get("name", ""))
    for observation_class in guide.get("classes", ()):
        for dataset in observation_class.get("datasets", ()):
            fields = dataset.get("datasetVariables", ())
            variables = tuple(_parse_json_variable(field, location) for field in fields)
            name, label = str(dataset["name"]), _get_text(dataset, "label")
            class_name = _get_text(observation_class, "name")
            yield GuideDataset(title, False, name, label, class_name, "", variables)
    for structure in [guide] if is_structure else guide.get("dataStructures", ()):
        variable_sets = structure["analysisVariableSets"]
        fields = [*variable_set.get("analysisVariables", ()) for variable_set in variable_sets]
        variables = tuple(_parse_json_variable(field, location) for field in fields)
        class_name, subclass = _get_text(structure, "class"), _get_text(structure, "subClass")
        yield GuideDataset(title, True, str(structure["name"]), "", class_name, subclass, variables)


def _parse_json_variable(field: dict[str, Any], location: Location) -> GuideVariable:
    links = field.get("_links", {}).get("codelist", ())
    return _build_variable(
        name=str(field["name"]),
        label=_get_text(field, "label"),
        type_name=_get_text(field, "simpleDatatype"),
        core=_get_text(field, "core"),
        role=_get_text(field, "role"),
        order=_get_text(field, "ordinal"),
        codes=" ".join(link["href"].rpartition("/")[2] for link in links),
        values=list(map(str, field.get("valueList") or ())),
        location=location,
    )


def _get_text(fields: dict[str, Any], key: str) -> str:
    return str(fields.get(key) or "").strip()


def _build_variable(
    name: str,
    label: str,
    type_name: str,
    core: str,
    role: str,
    order: str,
    codes: str,
    values: list[str],
    location: Location,
) -> GuideVariable:
    type_name, core = type_name.title(), core.title()
    for subject, value, choices in (("type", type_name, _TYPES), ("Core", core, _CORE_VALUES)):
        if value and value not in choices:
            message = f'the {subject} of {name} is "{value}", not one of {", ".join(choices)}'
            raise make_input_error(message, location)
    order_match = _WHOLE_NUMBER.fullmatch(order)
    if order and not order_match:
        raise make_input_error(f'the order of {name} is "{order}", not an integer', location)
    return GuideVariable(
        name=name,
        label=" ".join(label.split()),
        type=type_name,
        core=core,
        role=role,
        order=int(order_match[1]) if order_match else None,
        codelist_codes=tuple(NCI_CODE_PATTERN.findall(codes)),
        values=tuple(filter(None, values)),
    )
