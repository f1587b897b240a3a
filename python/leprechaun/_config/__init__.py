"""What games are dealt from: settings, choices among them, and named tasks."""
