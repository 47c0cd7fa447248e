"""From sources of text to a vocabulary and token ids."""
