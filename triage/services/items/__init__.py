"""Store items and maintainers' decisions, and keep what is derived from them up to date."""
