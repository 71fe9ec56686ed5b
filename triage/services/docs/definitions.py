"""The attributes, substitutions and titles that each source's docs define, which rendering a passage needs."""

from triage import caches
from triage.doctree import Docs
from triage.git.mirror import Mirror
from triage.render import Definitions

_by_repo: dict[str, tuple[str, Definitions]] = {}
caches.on_empty(_by_repo.clear)


def definitions_of(mirror: Mirror, docs: Docs) -> Definitions:
    """Those of the tip serve every commit, since reading a tree for each would take too long."""
    tip, known = mirror.tip(), _by_repo.get(mirror.source.repo)
    if not known or known[0] != tip:
        texts = {path: document.text for path, document in docs.tree(tip).documents.items()}
        known = _by_repo[mirror.source.repo] = tip, Definitions.of(texts)
    return known[1]
