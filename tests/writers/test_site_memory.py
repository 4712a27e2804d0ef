"""What a rendered site retains while the garbage collector is disabled, as it is in a build."""

import gc

import pytest

from tests.support.common import EXAMPLE
from yamaa_docs.review.fingerprint.transitive_hash import HashNode
from yamaa_docs.services.build import disable_gc, load_publication
from yamaa_docs.writers.site import plan_site_files, render_site
from yamaa_docs.writers.site.markup import HtmlRenderer

pytestmark = pytest.mark.slow

SEARCH_INDEX_PATH = "assets/catalogue.js"


def count_instances(instance_class):
    return sum(type(instance) is instance_class for instance in gc.get_objects())


def test_renderers_and_graph_nodes_are_freed():
    publication, _ = load_publication(EXAMPLE)
    gc.collect()
    with disable_gc():
        renderer_count, node_count = count_instances(HtmlRenderer), count_instances(HashNode)
        for study in publication.studies:
            study.fingerprints.compute_fingerprints()
        render_site(publication, [])
        assert count_instances(HtmlRenderer) == renderer_count
        # The node of a codelist has no edges, and is shared between datasets.
        codelist_count = sum(len(study.study.project.codelists) for study in publication.studies)
        assert count_instances(HashNode) <= node_count + codelist_count
    publication.repository_cache.close()


def test_search_index_does_not_depend_on_rendered_pages():
    publication, _ = load_publication(EXAMPLE)
    index_without_pages = plan_site_files(publication, [])[SEARCH_INDEX_PATH]()
    assert index_without_pages == render_site(publication, [])[SEARCH_INDEX_PATH]
    publication.repository_cache.close()
