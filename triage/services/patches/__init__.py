"""Making patches, what people type and pick for them, and opening pull requests."""
