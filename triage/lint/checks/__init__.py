"""One file for each kind of check. Each has `check(checkout, pieces)`, which yields findings."""
