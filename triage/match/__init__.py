"""Issues <-> the pull requests and commits that fix them without saying so, and issues that duplicate each other."""

VERSION = 2  # raise it when a change should match stored issues again
