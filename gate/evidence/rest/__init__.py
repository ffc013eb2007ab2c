"""What Azure and Google Cloud share: their APIs address each resource by a path, and write it as a JSON body."""
