"""`yamaa-docs explain`."""

from pathlib import Path

import click

from ..common.problems import Location, make_input_error
from . import EXAMPLES_OPTION, PATH_ARGUMENT, print_message
lazy from ..services.build import disable_gc, load, load_settings
lazy from ..services.explain import UnknownNameError, explain_name


@click.command("explain")
@click.argument("name")
@PATH_ARGUMENT
@EXAMPLES_OPTION
def run_explain(name: str, path: Path, examples: bool | None) -> None:
    """Print a rule, or what a raw field affects.

    NAME is DATASET.VARIABLE, INPUT.FIELD or the OID of an ODM item.
    """
    with disable_gc():
        studies = load(path)
        if examples is None:
            examples = load_settings(path).examples
        try:
            text = explain_name(name, studies, examples)
        except UnknownNameError as error:
            if "." in name:
                raise make_input_error(str(error), Location(path)) from None
            message = f"expected a name such as ADSL.TRTSDT, or an ODM item; {error}"
            raise click.BadParameter(message, param_hint="NAME") from None
    print_message(text)
