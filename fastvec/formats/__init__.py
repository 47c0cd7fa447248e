"""Vector files and the model file."""
