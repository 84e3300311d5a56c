import time


def eventually(check, seconds=30):
    """The first true result. The limit only keeps a broken test from hanging."""
    give_up = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < give_up, "It never happened."
        time.sleep(0.02)
    return result
