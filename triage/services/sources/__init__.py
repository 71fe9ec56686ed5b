"""Add and remove sources, and find out who maintains them."""
