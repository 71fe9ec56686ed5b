"""The job that lints the docs and their pull requests, and the decisions about what it finds."""
