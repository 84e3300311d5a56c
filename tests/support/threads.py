from concurrent.futures import ThreadPoolExecutor

from django.db import connection


def at_once(function, items):
    """Each on its own thread, which gives its database connection back as a request would."""

    def run(item):
        try:
            return function(item)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(items)) as pool:
        return list(pool.map(run, items))
