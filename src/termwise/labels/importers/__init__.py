"""Other libraries' topic models."""
