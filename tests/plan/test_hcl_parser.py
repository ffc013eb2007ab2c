"""The shipped parser is the one that python-hcl2 would build."""

import hcl2

from gate.plan.hcl_parser import built_parser, hcl_parser
from tests.support.plans import ROOT


def test_it_is_built_for_the_pinned_versions():
    assert built_parser().exists(), "Run scripts/build_hcl_parser.py."


def test_it_gives_the_same_trees_and_positions():
    def spans(tree):
        return [(node.data, vars(node.meta)) for node in tree.iter_subtrees()]

    files = sorted(ROOT.glob("tests/month/code/*.tf"))
    assert len(files) > 5
    for text in (file.read_text() for file in files):
        ours, theirs = hcl_parser().parse(text + "\n"), hcl2.parses_to_tree(text)
        assert (ours, spans(ours)) == (theirs, spans(theirs))
