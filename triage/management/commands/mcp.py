import os
from importlib.util import find_spec
from typing import Any

from django.core.management.base import CommandError

from triage.management.base import TriageCommand


class Command(TriageCommand):
    help = "Offer search, items, briefs, passages and lint to a coding agent: read-only, by MCP over stdio."

    def handle(self, *args: Any, **options: Any) -> None:
        if not find_spec("mcp"):
            raise CommandError("This needs the extra mcp. In doc-triage's folder, run: .venv/bin/pip install '.[mcp]'")
        from triage.mcp.server import TOKEN_VARIABLE, make_server, reader_with

        token = os.environ.get(TOKEN_VARIABLE, "").strip()
        try:
            reader_with(token)
        except ValueError as error:
            raise CommandError(str(error)) from None
        make_server(token).run("stdio")
