"""Tables, the rate schedule and the worker threads."""
