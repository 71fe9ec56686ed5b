"""GitHub's API, as plain Thread records."""
