"""Compile the examples of the docs with clang, for their syntax and types only."""
