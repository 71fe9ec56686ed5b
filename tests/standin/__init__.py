"""A small GitHub on loopback: as much of REST, GraphQL and git as the product uses."""

from tests.standin.server import Fault, GitHub

__all__ = ["Fault", "GitHub"]
