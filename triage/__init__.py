"""doc-triage. These modules are internal: docs/interfaces.md lists what other programs may rely on."""
