"""The study-level declarations of a project file. None means unspecified."""

from dataclasses import field
from pathlib import Path

from ..common.problems import Location
from .analysis_results import Display
from .base import model_node, non_compared_field
from .formulas import Constant
from .terminology import Codelist

DEFAULT_DEFINE_VERSION = "2.1.11"


@model_node
class Parameter:
    name: str
    default: Constant | None
    accepts_missing: bool


@model_node
class Function:
    name: str
    description: str
    parameters: tuple[Parameter, ...]
    returns: str
    may_return_missing: bool
    implementations: frozendict[str, str]


@model_node
class Identity:
    """The id, name and description of a study or of a metadata version."""

    id: str | None = None
    name: str | None = None
    description: str | None = None
    protocol_name: str | None = None
    oid: str | None = None
    """Only a metadata version has one."""


@model_node
class Guide:
    name: str
    version: str
    status: str
    at: Location = non_compared_field()


@model_node
class Document:
    id: str
    kind: str
    link: str
    title: str
    at: Location = non_compared_field()


@model_node
class ProjectSection:
    """The specs of one model, and the settings of their Define-XML."""

    model: str
    guides: tuple[Guide, ...] = ()
    documents: tuple[Document, ...] = ()
    displays: tuple[Display, ...] = ()
    context: str = "Submission"
    define_version: str = DEFAULT_DEFINE_VERSION
    transport: str | None = None
    file_oid: str | None = None
    study_oid: str | None = None
    metadata_version: Identity = Identity()
    originator: str | None = None
    source_system: str | None = None
    source_system_version: str | None = None
    stylesheet: str | None = None
    language: str = "en"
    language_scope: str = "all"
    specs: dict[Path, Location] = non_compared_field(default_factory=dict)
    """The path of each spec, and the location of its entry in the project file."""
    define_file: Path | None = non_compared_field(default=None)
    """The path to which the engine writes define.xml."""
    at: Location | None = non_compared_field(default=None)


@model_node
class Project:
    """A project file. Specs that no project file lists have an empty `Project`."""

    study: Identity = Identity()
    sections: dict[str, ProjectSection] = field(default_factory=dict)
    """By model."""
    codelists: dict[str, Codelist] = field(default_factory=dict)
    functions: dict[str, Function] = field(default_factory=dict)
    file: Path | None = non_compared_field(default=None)
    files: tuple[Path, ...] = non_compared_field(default=())
    """Every file that was read for the project, excluding specs."""
