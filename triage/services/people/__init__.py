"""Accounts, their access, and what each person saves or subscribes to."""
