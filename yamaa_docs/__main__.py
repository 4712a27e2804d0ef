"""The entry point of the `yamaa-docs` program."""

import gc

lazy from .cli.main import main


def run_program() -> None:
    # A command allocates many objects and frees almost none; `serve` collects when it is idle.
    gc.disable()
    try:
        main()
    finally:
        gc.freeze()  # otherwise the interpreter traverses every object again at exit


if __name__ == "__main__":
    run_program()
