"""Find duplicate texts and repeated passages, so that each counts once."""
