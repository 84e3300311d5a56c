import zipfile

import pytest

from jevweb.commands import verify as command
from policies.models.secrets import signer


@pytest.fixture
def verify(tmp_path, capsys):
    """Zips the files and runs the command. Gives what it said, which starts with OK or FAILED."""

    def run(files, *options):
        with zipfile.ZipFile(tmp_path / "bundle.zip", "w") as archive:
            for name, text in files.items():
                archive.writestr(name, text)
        status = command.main(
            [str(tmp_path / "bundle.zip"), "--key", signer().public_key, *options]
        )
        said = "".join(capsys.readouterr())
        assert status == (0 if said.startswith("OK") else 1)
        return said

    return run
