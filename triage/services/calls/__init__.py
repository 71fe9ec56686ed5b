"""A working group's calls."""
