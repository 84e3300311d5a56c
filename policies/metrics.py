"""What Prometheus is told. No label names a team or a person."""

from prometheus_client import Counter, Gauge, Histogram

from policies.models import AuditEntry, Delivery, Judgment

REQUEST_SECONDS = Histogram(
    "jevweb_request_seconds",
    "Time to answer, in this process.",
    ["route", "status"],
    buckets=(0.005, 0.025, 0.1, 0.5, 2, 5, 20),
)
DECISIONS = Counter(
    "jevweb_decisions",
    "Calls that this process answered.",
    ["verdict", "action", "unavailable_reason"],
)

_BACKLOGS = {
    "judgments": Judgment.objects.filter(status="pending"),
    "unsealed_entries": AuditEntry.objects.filter(sequence=None, team__isnull=False),
    "webhook_deliveries": Delivery.objects.filter(status="pending"),
}
_BACKLOG = Gauge("jevweb_backlog", "Work that waits in the database, for all processes.", ["kind"])
for _kind, _rows in _BACKLOGS.items():
    _BACKLOG.labels(_kind).set_function(_rows.count)
