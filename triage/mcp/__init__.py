"""A read-only server of the Model Context Protocol, for coding agents. It needs the extra `mcp`."""
