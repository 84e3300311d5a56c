from django.db import models
from django.utils import timezone


class SignInAttempt(models.Model):
    """In the database, so that the limit holds across processes and restarts."""

    # A digest, because people type their password into the wrong field.
    account = models.CharField(max_length=64, db_index=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"attempt at {self.created_at}"
