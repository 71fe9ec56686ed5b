"""The views, with one module for each page or group of pages."""
