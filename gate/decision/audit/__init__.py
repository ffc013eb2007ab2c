"""The population, the exceptions and the sample of `gate audit`."""
