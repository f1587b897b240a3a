"""`leprechaun serve`: people play in a browser. It has no public names."""
