"""The page that `gate report` writes."""
