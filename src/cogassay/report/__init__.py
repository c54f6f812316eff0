"""Results -> a page, with its tables and figures."""
