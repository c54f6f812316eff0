"""The researcher's pages, all behind one key."""
