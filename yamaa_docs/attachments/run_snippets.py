"""R and Python code that runs a spec, for a spec directory that contains no run script."""

import json

from ..model.dataset import Dataset
from ..model.study import Study


def generate_run_snippets(study: Study, dataset: Dataset) -> dict[str, str]:
    """Return the code that builds `dataset` from the study directory, keyed by language."""
    if project_file := study.project.file:
        calls = [_format_call("project", project_file.name), _format_call("spec", dataset.name)]
    else:
        calls = [_format_call("spec", dataset.file.name)]
    return {
        "R": f"library(yamaa)\n\nrun <- yamaa_{'$'.join(calls)}$run()\nrun$output\nrun$save()\n",
        "Python": f"import yamaa\n\nrun = yamaa.{'.'.join(calls)}.run()\nrun.output\nrun.save()\n",
    }


def _format_call(function_name: str, argument: str) -> str:
    # A JSON string is a valid string literal in both R and Python.
    return f"{function_name}({json.dumps(argument, ensure_ascii=False)})"
