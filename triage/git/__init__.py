"""Local mirrors of the sources' repositories: fetch them, and read their files, diffs, history and blame."""
