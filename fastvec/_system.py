"""What this process may use of the machine."""

import os


def usable_cores() -> int:
    """The number of cores that this process may run on."""
    return os.process_cpu_count() or 1
