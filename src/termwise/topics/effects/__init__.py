"""How topic shares vary with covariates."""
