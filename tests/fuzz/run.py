"""Coverage-guided fuzzing. Needs `pip install atheris`.

    python tests/fuzz/run.py study|expression CORPUS_DIRECTORY -max_total_time=600

Add each finding to `REGRESSIONS` in tests/reader/test_corrupted_specs.py.
"""

import re
import sys
import tempfile
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).parents[2]))

with atheris.instrument_imports(include=["yamaa_docs"]):
    from tests.fuzz import targets
    from tests.support.wording_fixtures import load_fixtures


def generate_seeds(target):
    for fixture in load_fixtures():
        with tempfile.TemporaryDirectory() as directory:
            fixture.write(directory)
            files = {file.name: file.read_bytes() for file in Path(directory).glob("*.yaml")}
        spec = files.pop("spec.yaml")
        if target == "study":
            named_files = (name.encode() + b"\n" + content for name, content in files.items())
            yield targets.FILE_SEPARATOR.join((spec, *named_files))
        else:
            for text in re.findall(rb"(?:derivation|flag|when|filter|expr|aggregate): (.+)", spec):
                yield re.sub(
                    rb"\b[A-Z]{2}\.\w+", b"D.N", re.sub(rb"\b(AVAL|BASE|CHG)\b", b"N", text)
                )


if __name__ == "__main__":
    target, corpus_directory = sys.argv.pop(1), Path(sys.argv[1])
    corpus_directory.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(generate_seeds(target)):
        (corpus_directory / f"seed-{number}").write_bytes(seed)
    atheris.Setup(sys.argv, getattr(targets, f"check_{target}"))
    atheris.Fuzz()
