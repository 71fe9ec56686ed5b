"""The collect job. A step is one request as a rule, so sources take turns and a stopped pass loses nothing."""
