"""Replies: their drafts, the outbox that people put them in, and the job that posts them."""
