"""The exit statuses. docs/command-line.md states them."""

DONE = 0
FAILED = 1
"""The check failed, or training diverged."""
BAD_INPUT = 2
"""Also for an output that could not be written, and for a lack of memory."""
INCONCLUSIVE = 3


def stopped_by(signal_number: int) -> int:
    """As shells have it: 130 for Ctrl+C, which is signal 2."""
    return 128 + signal_number
