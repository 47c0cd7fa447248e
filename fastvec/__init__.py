"""Fast, trustworthy word vectors."""

__version__ = "0.1.0"
