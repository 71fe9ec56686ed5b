"""Turn stored data into what templates show."""
