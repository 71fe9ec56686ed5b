"""Prepare, migrate, copy and lock the database."""
