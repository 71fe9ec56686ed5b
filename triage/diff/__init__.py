"""Two versions of some documents as changed words by section, and whether such a change still applies."""
