import time

POLL_S = 0.05


def until(condition, timeout_s=60):
    """The first true value of `condition()`."""
    deadline_s = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline_s, f"Still {value!r} after {timeout_s} s."
        time.sleep(POLL_S)
    return value
