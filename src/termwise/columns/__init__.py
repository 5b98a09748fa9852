"""Column types, bins, groups, conditions and formulas."""
