"""AsciiDoc, as far as the specifications use it. No established renderer in Python reads them."""
