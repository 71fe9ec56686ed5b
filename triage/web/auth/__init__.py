"""Signing in, and who may use a view."""
