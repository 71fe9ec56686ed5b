"""Classify and locate threads, and retrain the classifier."""
