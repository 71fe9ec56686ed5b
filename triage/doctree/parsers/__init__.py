"""One parser for each markup language. Each finds a file's headings and what its lines declare."""
