"""Evidence -> the text of a reply."""
