from typing import ClassVar

from django.db import models


class Reviewable(models.Model):
    """The columns of a call that place it in the review queue."""

    class Meta:
        abstract = True
        indexes: ClassVar[list[models.Index]] = []
