"""A small specification and a small manual."""

from triage.doctree import Docs
from triage.locate import locate
from triage.records import Thread

SITE = "https://docs.acme.example/en/latest/"
PREFIXES = ["docs.acme.example/en/*/", "old.acme.example/registry/"]
FILLER = "".join(f"Filler paragraph number{n} says little.\n\n" for n in range(80))

SPEC = {
    "docs/spec.adoc": "= The Acme Runtime Specification\n\ninclude::glossary.adoc[]\n\ninclude::runtime.adoc[]\n",
    "docs/glossary.adoc": """\
= Glossary

== Overview

[[widget]]widget::
    A thing that the runtime spins.
""",
    "docs/runtime.adoc": f"""\
= Runtime

== Overview

Applications call acmeSpin, and call acmeSpin again when they are done.

[[sec:spinning]]
== Spinning

[open,refpage='acmeSpin',desc='Spin a widget']
--
Starts the rotation.

  * {{ACME_BAD_SPEED}} if _speed_ is larger than the
    [code]#top_speed# of the <<widget,widget>> in question.
--

{FILLER}
== Resting Between Turns

.Limits
|====
| {{ACME_MAX_NAP_anchor}}
  | The longest pause, in seconds.
|====

== Gears

[source]
----
include::{{header_dir}}/gear.h[]
----
""",
    "docs/headers/gear.h": "class gear {\n  int count_teeth() const;\n};\n",
}

KERNELS = "".join(f"Kernel launch rule {n} keeps the grid of blocks within limit {n * 3}.\n\n" for n in range(15))
MANUAL = {
    "docs/kernels.md": f"# Kernels\n\n{KERNELS}",
    "docs/memory.rst": "Memory\n======\n\nAllocate first.\n\nPinned pages\n------------\n\nThey never swap.\n",
    "docs/install.md": "# Install\n\nRun the installer.\n\n## Drivers\n\nReboot afterwards.\n",
}


def spec_docs(origin):
    origin.commit(SPEC)
    return docs_of(origin, pages={"spec.html": "docs/spec.adoc"})


def docs_of(origin, pages=None, **keys):
    published = {"url": SITE, "root": "docs/", "prefixes": PREFIXES, "pages": pages or {}}
    mirror = origin.mirror(**{"published": published, "former_names": ["old/name"]} | keys)
    return Docs(mirror.source, mirror)


def find(docs, body, title="Something is off", ref=None, **fields):
    return locate(Thread(repo="acme/manual", kind="issue", title=title, body=body, **fields), [docs], ref=ref)
