"""Formulas in R's notation, and their design matrices."""
