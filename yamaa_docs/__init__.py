"""Plain-language mapping sheets and Define-XML from yamaa specifications.

import yamaa_docs

yamaa_docs.build("specs", "site", formats=["md"])
studies = yamaa_docs.load("specs")
"""

from .common.version import VERSION as __version__
lazy from .common.problems import InputError, Problem
lazy from .model.study import Study
lazy from .services.build import BuildResult, build, load

__all__ = ["BuildResult", "InputError", "Problem", "Study", "__version__", "build", "load"]
