"""The three papers' experiments, rerun on data that anyone can get."""
