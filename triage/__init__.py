"""doc-triage. These modules are internal: docs/configuration.md says what other programs may rely on."""
