import gzip
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from policies.management import backups


class Command(BaseCommand):
    help = "Write the whole database to one file, while the server runs. The keys are not in it."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> None:
        try:
            # A backup that breaks off must not replace the last good one.
            with tempfile.TemporaryDirectory(dir=file.parent) as folder:
                draft = Path(folder, "backup")
                draft.touch(0o600)
                with gzip.open(draft, "wt", compresslevel=3) as stream:
                    stream.writelines(backups.dump())
                draft.replace(file)
        except OSError as error:
            raise CommandError(f"Cannot write {file}: {error.strerror}.") from None
        self.stdout.write(f"Wrote {file}. Keep the server's three keys too, somewhere else.")
