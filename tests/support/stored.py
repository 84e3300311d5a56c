import io

from django.core.management import call_command


def everything_stored():
    dump = io.StringIO()
    call_command("dumpdata", "policies", stdout=dump)
    return dump.getvalue()
