"""What commands read about a pull request."""
