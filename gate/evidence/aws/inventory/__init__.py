"""Lists what is live in AWS, through the services' own calls."""
