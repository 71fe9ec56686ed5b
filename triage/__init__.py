"""doc-triage. These modules are internal: docs/reference/configuration.md says what other programs may rely on."""
