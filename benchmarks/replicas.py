"""A large study with real rules, made of renamed copies of public specs."""

import re
import shutil
from itertools import count
from pathlib import Path

lazy import yamaa_docs

_DOMAIN_LINE = re.compile(r"^domain:.*\n", re.MULTILINE)


def write_replicated_study(source: Path, directory: Path, variable_count: int) -> int:
    """Copy the specs in `source` into one project until it delivers `variable_count` variables.

    Return the number of variables that it delivers.
    """
    datasets = [*study.datasets.values() for study in yamaa_docs.load(source)]
    specs_by_section: dict[str, list[str]] = {}
    numbers, total_count = count(1), 0
    while total_count < variable_count:
        copy_directory = Path(shutil.copytree(source, directory / f"copy{total_count}"))
        for dataset in datasets:
            spec = copy_directory / dataset.file.relative_to(source.resolve())
            text = _DOMAIN_LINE.sub("", spec.read_text())
            spec.write_text(f"{text}\ndomain: {dataset.name}{next(numbers)}\n")
            specs = specs_by_section.setdefault(dataset.model.lower(), [])
            specs.append(spec.relative_to(directory).as_posix())
            total_count += len(dataset.delivered)
    sections = (
        f"{section}: {{specs: [{', '.join(specs)}]}}\n"
        for section, specs in specs_by_section.items()
    )
    (directory / "project.yaml").write_text(f'yamaa: "1.0"\ntype: project\n{"".join(sections)}')
    return total_count
