"""A pull request's changed words, whether it still applies, and who has looked at it."""
