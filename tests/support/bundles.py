import io
import json
import zipfile


def bundle_of(person, query=""):
    response = person.api.get(f"audit/bundle?{query}", Accept="application/zip")
    assert response.status_code == 200, response.content
    return files_in(response.getvalue())


def files_in(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def rows(text):
    return [json.loads(line) for line in text.splitlines()]


def as_lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)
