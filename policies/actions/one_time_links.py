from datetime import timedelta

from django.utils import timezone

from policies.actions.errors import ConflictError
from policies.models import OneTimeLink, Team
from policies.models.secrets import digest_of, new_secret

_LIFETIMES = {
    OneTimeLink.Purpose.SETUP: timedelta(days=1),
    OneTimeLink.Purpose.SIGN_IN: timedelta(days=1),
    OneTimeLink.Purpose.RESET: timedelta(days=1),
    OneTimeLink.Purpose.INVITATION: timedelta(days=7),
}


def issue_link(
    purpose: OneTimeLink.Purpose, *, email: str = "", team: Team | None = None, role: str = ""
) -> tuple[OneTimeLink, str]:
    """The link's row, and the secret for its URL."""
    secret = new_secret("link")
    link = OneTimeLink.objects.create(
        purpose=purpose,
        digest=digest_of(secret),
        email=email,
        team=team,
        role=role,
        expires_at=timezone.now() + _LIFETIMES[purpose],
    )
    return link, secret


def use_link(link: OneTimeLink) -> None:
    if not OneTimeLink.objects.filter(pk=link.pk, used_at=None).update(used_at=timezone.now()):
        raise ConflictError("This link has been used already.")
