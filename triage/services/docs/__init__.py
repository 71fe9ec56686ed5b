"""The jobs that update the mirrors, and store what pages show of the docs and the releases."""
