"""Collect threads from GitHub and write to it. A step is one request as a rule, so a stopped pass loses nothing."""
