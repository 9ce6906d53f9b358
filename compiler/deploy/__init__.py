"""Live bodies: reading what is deployed, judging it, and changing it."""
