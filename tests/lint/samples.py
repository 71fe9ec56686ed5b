"""Small trees of docs, and a short way to lint them."""

from triage.lint.checkout import Checkout, LintOptions
from triage.lint.run import find_defects

VERBS = ("Create", "Destroy", "Query", "Reset", "Attach")
NOUNS = ("Queue", "Buffer", "Event", "Module", "Stream")
HEADER = "".join(f"int acme{verb}{noun}(int handle);\n" for verb in VERBS for noun in NOUNS)
REGISTRY = """<registry>
  <enum name="ACME_BAD_QUEUE"/>
  <command>
    <proto>int <name>acmeCopyQueue</name></proto>
    <param>handle <name>source_queue</name></param>
    <param>int <name>num_copies</name></param>
  </command>
  <command>
    <proto>int <name>acmeFlush</name></proto>
    <param>handle <name>queue</name></param>
  </command>
</registry>
"""


def checkout_of(files, **options):
    contents = {path: text if isinstance(text, bytes) else text.encode() for path, text in files.items()}
    return Checkout(contents, LintOptions(**options))


def lint(files, **options):
    return find_defects(checkout_of(files, **options))


def found(files, **options):
    return [(str(defect.kind), defect.wrong, defect.right) for defect in lint(files, **options)]
