import time

POLL_S = 0.05
TIMEOUT_S = 180  # Builds run at a low priority, and get little of a busy machine.


def until(condition, timeout_s=TIMEOUT_S):
    """The first true value of `condition()`."""
    deadline_s = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline_s, f"Still {value!r} after {timeout_s} s."
        time.sleep(POLL_S)
    return value
