"""Emergency changes by hand that someone authorized."""
