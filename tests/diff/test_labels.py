"""`diff` derives labels from model names, so a rename must not change them unnoticed."""

from pathlib import Path

from yamaa_docs.diff.differences import get_class_label, get_field_label, list_compared_fields
from yamaa_docs.model.base import get_node_classes
from yamaa_docs.model.study import Study

PINNED_LABELS = Path(__file__).with_name("labels.txt")


def list_labels():
    """Return a line with the label of each model class and of each of its compared fields."""
    lines = []
    for node_class in get_node_classes():
        if node_class.__module__.startswith("yamaa_docs.") and node_class is not Study:
            class_name = node_class.__name__
            lines.append(f'{class_name} "{get_class_label(node_class)}"')
            for name in list_compared_fields(node_class):
                lines.append(f'{class_name}.{name} "{get_field_label(node_class, name)}"')
    return sorted(lines)


def test_labels_are_pinned():
    assert list_labels() == PINNED_LABELS.read_text(encoding="utf-8").splitlines(), (
        "a model class or field was added or renamed: update labels.txt, "
        "and keep the label of a renamed field with an entry in differences._LABELS"
    )
