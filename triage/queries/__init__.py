"""Reads that the dashboard, the API and the digest share."""
