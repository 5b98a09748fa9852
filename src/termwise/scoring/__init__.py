"""FREX, ranks, lift and score."""
