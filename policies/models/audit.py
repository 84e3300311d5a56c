from django.db import models
from django.utils import timezone

from policies.models.base import AppendOnly, JsonText
from policies.models.people import Team


class AuditEntry(AppendOnly):
    """Readable on its own: it names people and things rather than pointing at rows that change.

    It never holds a call's content, which has its own, shorter life.
    """

    # Null for what concerns the whole site, such as creating the first admin.
    team = models.ForeignKey(
        Team, models.PROTECT, null=True, related_name="audit_entries", db_index=False
    )
    created_at = models.DateTimeField(default=timezone.now)
    # An e-mail address, or blank when jevweb or its operator acted.
    actor = models.CharField(max_length=254, blank=True)
    token_id = models.UUIDField(null=True)
    event = models.CharField(max_length=50)
    subject_id = models.UUIDField()
    details = JsonText(default=dict)

    class Meta:
        indexes = [
            models.Index(fields=["team", "-id"], name="audit_of_team"),
            models.Index(fields=["subject_id"], name="audit_of_subject"),
        ]

    def __str__(self) -> str:
        return f"{self.event} {self.subject_id}"
