from io import StringIO

from django.core.management import call_command


def test_the_openapi_schema_is_valid_and_complete():
    schema = StringIO()
    call_command("spectacular", validate=True, fail_on_warn=True, stdout=schema)
    assert "/api/v1/calls/{call_id}/output" in schema.getvalue()
