"""Small trial models that show what the bundled models' method is worth."""
