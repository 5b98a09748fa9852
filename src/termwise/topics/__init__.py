"""The Structural Topic Model."""
