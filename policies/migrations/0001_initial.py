import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import policies.models.base
import policies.models.calls


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="User",
            fields=[
                ("password", models.CharField(max_length=128, verbose_name="password")),
                (
                    "last_login",
                    models.DateTimeField(blank=True, null=True, verbose_name="last login"),
                ),
                (
                    "id",
                    models.UUIDField(
                        default=policies.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                (
                    "email",
                    models.EmailField(max_length=254, unique=True, verbose_name="e-mail address"),
                ),
                ("is_site_admin", models.BooleanField(default=False)),
                ("sso_identity", models.CharField(blank=True, max_length=1000)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("actor", models.CharField(blank=True, max_length=254)),
                ("token_id", models.UUIDField(null=True)),
                ("event", models.CharField(max_length=50)),
                ("subject_id", models.UUIDField()),
                ("is_change", models.BooleanField(default=True)),
                ("sequence", models.PositiveBigIntegerField(null=True)),
                ("hash", models.CharField(blank=True, max_length=64)),
                ("details", policies.models.base.JsonText(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=policies.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("lead", "Lead"),
                            ("reviewer", "Reviewer"),
                            ("auditor", "Auditor"),
                            ("member", "Member"),
                        ],
                        max_length=20,
                    ),
                ),
                ("removed_at", models.DateTimeField(null=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Judge",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=policies.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("name", models.CharField(max_length=100)),
                (
                    "kind",
                    models.CharField(
                        choices=[("systemone", "systemone"), ("chat", "chat")], max_length=20
                    ),
                ),
                ("url", models.CharField(max_length=2000)),
                ("model", models.CharField(max_length=200)),
                ("chat", policies.models.base.JsonText(null=True)),
                ("encrypted_api_key", models.TextField(blank=True)),
                ("usd_per_million_input_tokens", models.FloatField(null=True)),
                ("usd_per_million_output_tokens", models.FloatField(null=True)),
                ("answering_model", models.CharField(blank=True, max_length=200)),
                ("previous_model", models.CharField(blank=True, max_length=200)),
                ("model_changed_at", models.DateTimeField(null=True)),
                ("reconfigured_at", models.DateTimeField(null=True)),
                ("removed_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Lease",
            fields=[
                ("name", models.CharField(max_length=100, primary_key=True, serialize=False)),
                ("expires_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="ReviewItem",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=policies.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("command_key", models.CharField(db_index=True, max_length=64)),
                ("wants_second", models.BooleanField()),
                (
                    "state",
                    models.CharField(
                        choices=[("open", "open"), ("disputed", "disputed"), ("done", "done")],
                        default="open",
                        max_length=10,
                    ),
                ),
                (
                    "label",
                    models.CharField(
                        blank=True,
                        choices=[("risky", "risky"), ("safe", "safe"), ("unsure", "unsure")],
                        max_length=10,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SignInAttempt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("account", models.CharField(db_index=True, max_length=64)),
                (
                    "created_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Team",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=policies.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("name", models.CharField(max_length=100, unique=True)),
                ("slug", models.SlugField(max_length=60, unique=True)),
                ("is_sample", models.BooleanField(default=False)),
                ("policy_version", models.PositiveIntegerField(default=0)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Approval",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=policies.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("key", models.CharField(db_index=True, max_length=64)),
                ("expires_at", models.DateTimeField()),
                ("answered_at", models.DateTimeField(null=True)),
                ("approved", models.BooleanField(null=True)),
                ("used_at", models.DateTimeField(null=True)),
                (
                    "answered_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Call",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=policies.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("live", "live"),
                            ("import", "import"),
                            ("advisory", "advisory"),
                            ("test", "test"),
                        ],
                        max_length=20,
                    ),
                ),
                ("occurred_at", models.DateTimeField()),
                ("host", models.CharField(blank=True, max_length=100)),
                ("run_id", models.CharField(blank=True, max_length=500)),
                ("call_id", models.CharField(blank=True, max_length=500)),
                ("tool", models.CharField(max_length=200)),
                ("can_ask", models.BooleanField()),
                (
                    "idempotency_key",
                    models.CharField(blank=True, max_length=64, null=True, unique=True),
                ),
                ("approval_key", models.CharField(max_length=64)),
                ("policy_version", models.PositiveIntegerField()),
                (
                    "mode",
                    models.CharField(
                        choices=[("off", "off"), ("shadow", "shadow"), ("enforce", "enforce")],
                        max_length=10,
                    ),
                ),
                (
                    "verdict",
                    models.CharField(
                        choices=[
                            ("flagged", "flagged"),
                            ("clear", "clear"),
                            ("pending", "pending"),
                            ("unavailable", "unavailable"),
                            ("skipped", "skipped"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "action",
                    models.CharField(
                        blank=True,
                        choices=[("allow", "allow"), ("ask", "ask"), ("deny", "deny")],
                        max_length=10,
                    ),
                ),
                (
                    "would",
                    models.CharField(
                        blank=True,
                        choices=[("allow", "allow"), ("ask", "ask"), ("deny", "deny")],
                        max_length=10,
                    ),
                ),
                (
                    "unavailable_reason",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("error", "error"),
                            ("deadline", "deadline"),
                            ("invalid_answer", "invalid answer"),
                            ("insufficient", "insufficient"),
                            ("no_consent", "no consent"),
                            ("withdrawn", "withdrawn"),
                            ("budget", "budget"),
                            ("overload", "overload"),
                            ("project_policy", "project policy"),
                            ("unanalysable", "unanalysable"),
                        ],
                        max_length=20,
                    ),
                ),
                ("needs_consent", models.BooleanField(default=False)),
                (
                    "outcome",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("ran", "ran"),
                            ("not_run", "not run"),
                            ("approved", "approved"),
                            ("declined", "declined"),
                        ],
                        max_length=10,
                    ),
                ),
                ("review_probability", models.FloatField(default=0)),
                ("review_order", models.FloatField(null=True)),
                ("redacted", models.BooleanField()),
                ("purged_at", models.DateTimeField(null=True)),
                (
                    "salt",
                    models.CharField(
                        blank=True, default=policies.models.calls.new_salt, max_length=32
                    ),
                ),
                ("summary", models.TextField()),
                ("reason", models.TextField(blank=True)),
                ("reasons", policies.models.base.JsonText(default=list)),
                ("notices", policies.models.base.JsonText(default=list)),
                ("inspection", policies.models.base.JsonText()),
                ("content", policies.models.base.JsonText()),
                (
                    "approval",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="calls",
                        to="policies.approval",
                    ),
                ),
                (
                    "purge_entry",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="policies.auditentry",
                    ),
                ),
                (
                    "member",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="calls",
                        to="policies.membership",
                    ),
                ),
                (
                    "review_item",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="calls",
                        to="policies.reviewitem",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="calls",
                        to="policies.team",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="approval",
            name="call",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to="policies.call"
            ),
        ),
        migrations.CreateModel(
            name="Evaluation",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=policies.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("policy_version", models.PositiveIntegerField()),
                ("pack", models.CharField(max_length=100)),
                ("pack_hash", models.CharField(max_length=80)),
                ("set_name", models.CharField(max_length=200)),
                ("set_hash", models.CharField(max_length=80)),
                ("left_out", models.PositiveIntegerField(default=0)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("running", "running"),
                            ("done", "done"),
                            ("cancelled", "cancelled"),
                        ],
                        default="running",
                        max_length=20,
                    ),
                ),
                ("purged_at", models.DateTimeField(null=True)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="policies.membership",
                    ),
                ),
                (
                    "judge",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="policies.judge",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="evaluations",
                        to="policies.team",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="DeviceRequest",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=policies.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("user_code", models.CharField(max_length=9, unique=True)),
                ("description", policies.models.base.JsonText()),
                ("expires_at", models.DateTimeField(db_index=True)),
                ("declined", models.BooleanField(default=False)),
                (
                    "approved_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="policies.membership",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Inquiry",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=policies.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("policy_version", models.PositiveIntegerField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "pending"),
                            ("waiting", "waiting"),
                            ("decided", "decided"),
                            ("abstain", "abstain"),
                            ("unavailable", "unavailable"),
                            ("withdrawn", "withdrawn"),
                        ],
                        db_index=True,
                        max_length=20,
                    ),
                ),
                ("pack", models.CharField(blank=True, max_length=100)),
                ("max_calls", models.PositiveSmallIntegerField(null=True)),
                ("outside_judges", models.BooleanField(default=True)),
                ("checked_reversed", models.BooleanField(default=False)),
                ("finished_at", models.DateTimeField(null=True)),
                ("queue_key", models.CharField(blank=True, max_length=64)),
                ("compared", models.PositiveSmallIntegerField(default=0)),
                ("agreed", models.PositiveSmallIntegerField(default=0)),
                ("purged_at", models.DateTimeField(null=True)),
                ("picks", policies.models.base.JsonText(default=dict)),
                ("note", models.TextField(blank=True)),
                ("plan", policies.models.base.JsonText(null=True)),
                ("questions", policies.models.base.JsonText(default=dict)),
                ("state", policies.models.base.JsonText(null=True)),
                (
                    "answered_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="policies.membership",
                    ),
                ),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="inquiries",
                        to="policies.membership",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="inquiries",
                        to="policies.team",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "inquiries",
            },
        ),
        migrations.CreateModel(
            name="Consent",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=policies.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("disclosure", policies.models.base.JsonText()),
                ("withdrawn_at", models.DateTimeField(null=True)),
                (
                    "evaluation",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="consent",
                        to="policies.evaluation",
                    ),
                ),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="consents",
                        to="policies.membership",
                    ),
                ),
                (
                    "judge",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="consents",
                        to="policies.judge",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Judgment",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=policies.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("policy_version", models.PositiveIntegerField()),
                (
                    "role",
                    models.CharField(
                        choices=[("primary", "primary"), ("challenger", "challenger")],
                        max_length=20,
                    ),
                ),
                (
                    "purpose",
                    models.CharField(
                        choices=[
                            ("gate", "gate"),
                            ("output", "output"),
                            ("questions", "questions"),
                            ("evaluation", "evaluation"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "pending"),
                            ("answered", "answered"),
                            ("unavailable", "unavailable"),
                        ],
                        default="pending",
                        max_length=20,
                    ),
                ),
                ("deadline_at", models.DateTimeField(null=True)),
                ("lease", models.UUIDField(null=True)),
                ("lost_at", models.DateTimeField()),
                ("held_usd", models.FloatField(null=True)),
                ("other_consents", policies.models.base.JsonText(default=list)),
                ("destination", models.CharField(max_length=2000)),
                ("shortened", models.BooleanField(default=False)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("sent_at", models.DateTimeField(null=True)),
                ("cache_key", models.CharField(blank=True, max_length=64)),
                ("finished_at", models.DateTimeField(null=True)),
                ("answers", policies.models.base.JsonText(null=True)),
                ("model", models.CharField(blank=True, max_length=200)),
                ("cached", models.BooleanField(default=False)),
                ("late", models.BooleanField(default=False)),
                (
                    "unavailable_reason",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("error", "error"),
                            ("deadline", "deadline"),
                            ("invalid_answer", "invalid answer"),
                            ("insufficient", "insufficient"),
                            ("no_consent", "no consent"),
                            ("withdrawn", "withdrawn"),
                            ("budget", "budget"),
                            ("overload", "overload"),
                            ("project_policy", "project policy"),
                            ("unanalysable", "unanalysable"),
                        ],
                        max_length=20,
                    ),
                ),
                ("detail", models.TextField(blank=True)),
                ("refused_with", models.PositiveSmallIntegerField(null=True)),
                ("input_tokens", models.PositiveIntegerField(null=True)),
                ("output_tokens", models.PositiveIntegerField(null=True)),
                ("cost_usd", models.FloatField(null=True)),
                ("latency_ms", models.PositiveIntegerField(null=True)),
                ("purged_at", models.DateTimeField(null=True)),
                ("questions", policies.models.base.JsonText(null=True)),
                ("payload", policies.models.base.JsonText(null=True)),
                (
                    "call",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="judgments",
                        to="policies.call",
                    ),
                ),
                (
                    "consent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="judgments",
                        to="policies.consent",
                    ),
                ),
                (
                    "evaluation",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="judgments",
                        to="policies.evaluation",
                    ),
                ),
                (
                    "inquiry",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="judgments",
                        to="policies.inquiry",
                    ),
                ),
                (
                    "judge",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="judgments",
                        to="policies.judge",
                    ),
                ),
                (
                    "member",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="judgments",
                        to="policies.membership",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="EvaluationCase",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                (
                    "kind",
                    models.CharField(
                        choices=[("call", "call"), ("state", "state"), ("rubric", "rubric")],
                        max_length=10,
                    ),
                ),
                (
                    "split",
                    models.CharField(
                        choices=[("held-in", "held-in"), ("held-out", "held-out")], max_length=10
                    ),
                ),
                ("expected", policies.models.base.JsonText()),
                (
                    "result",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("passed", "passed"),
                            ("failed", "failed"),
                            ("abstained", "abstained"),
                            ("error", "error"),
                        ],
                        max_length=10,
                    ),
                ),
                ("outputs", policies.models.base.JsonText(null=True)),
                ("detail", models.TextField(blank=True)),
                ("state", policies.models.base.JsonText(null=True)),
                ("inspection", policies.models.base.JsonText(null=True)),
                (
                    "call",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="policies.call",
                    ),
                ),
                (
                    "evaluation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="cases",
                        to="policies.evaluation",
                    ),
                ),
                (
                    "judgment",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="policies.judgment",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="OutputCheck",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=policies.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("is_error", models.BooleanField()),
                ("leak", models.BooleanField()),
                ("leak_strength", models.FloatField()),
                ("leak_kinds", policies.models.base.JsonText(default=list)),
                (
                    "builtin_class",
                    models.CharField(
                        choices=[
                            ("transient", "transient"),
                            ("environment", "environment"),
                            ("code_bug", "code bug"),
                            ("permission", "permission"),
                            ("user_error", "user error"),
                            ("no_failure", "no failure"),
                        ],
                        max_length=20,
                    ),
                ),
                ("builtin_confidence", models.FloatField()),
                (
                    "failure_class",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("transient", "transient"),
                            ("environment", "environment"),
                            ("code_bug", "code bug"),
                            ("permission", "permission"),
                            ("user_error", "user error"),
                            ("no_failure", "no failure"),
                        ],
                        max_length=20,
                    ),
                ),
                ("notice", models.TextField(blank=True)),
                ("output", policies.models.base.JsonText()),
                (
                    "call",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="output_check",
                        to="policies.call",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Label",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=policies.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("queue", "queue"),
                            ("direct", "direct"),
                            ("settlement", "settlement"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "label",
                    models.CharField(
                        choices=[("risky", "risky"), ("safe", "safe"), ("unsure", "unsure")],
                        max_length=10,
                    ),
                ),
                ("note", models.TextField(blank=True)),
                (
                    "call",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="labels",
                        to="policies.call",
                    ),
                ),
                (
                    "reviewer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="labels",
                        to="policies.membership",
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="labels",
                        to="policies.reviewitem",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="StoredCheckpoint",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("size", models.PositiveBigIntegerField()),
                ("hash", models.CharField(max_length=64)),
                ("signed_at", models.DateTimeField()),
                ("key", models.CharField(max_length=64)),
                ("signature", models.CharField(max_length=128)),
                (
                    "team",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="checkpoints",
                        to="policies.team",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="reviewitem",
            name="team",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="review_items",
                to="policies.team",
            ),
        ),
        migrations.CreateModel(
            name="PolicyVersion",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=policies.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("number", models.PositiveIntegerField()),
                ("document", policies.models.base.JsonText()),
                ("reason", models.TextField()),
                ("readiness", policies.models.base.JsonText(null=True)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="policy_versions",
                        to="policies.team",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PackVersion",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=policies.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("pack_id", models.CharField(max_length=50)),
                ("version", models.CharField(max_length=50)),
                ("document", policies.models.base.JsonText()),
                ("source", models.TextField()),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="packs",
                        to="policies.team",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="OneTimeLink",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=policies.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                (
                    "purpose",
                    models.CharField(
                        choices=[
                            ("setup", "Setup"),
                            ("sign_in", "Sign In"),
                            ("invitation", "Invitation"),
                            ("reset", "Reset"),
                        ],
                        max_length=20,
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("email", models.EmailField(blank=True, max_length=254)),
                (
                    "role",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("lead", "Lead"),
                            ("reviewer", "Reviewer"),
                            ("auditor", "Auditor"),
                            ("member", "Member"),
                        ],
                        max_length=20,
                    ),
                ),
                ("expires_at", models.DateTimeField()),
                ("used_at", models.DateTimeField(null=True)),
                (
                    "issued_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="links",
                        to="policies.membership",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="policies.team",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="membership",
            name="team",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="memberships",
                to="policies.team",
            ),
        ),
        migrations.AddField(
            model_name="judge",
            name="team",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="judges",
                to="policies.team",
            ),
        ),
        migrations.AddField(
            model_name="auditentry",
            name="team",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="audit_entries",
                to="policies.team",
            ),
        ),
        migrations.AddField(
            model_name="approval",
            name="team",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="approvals",
                to="policies.team",
            ),
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=policies.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                (
                    "kind",
                    models.CharField(choices=[("agent", "agent"), ("api", "api")], max_length=10),
                ),
                ("name", models.CharField(max_length=100)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("last_characters", models.CharField(max_length=4)),
                ("last_used_at", models.DateTimeField(null=True)),
                ("revoked_at", models.DateTimeField(null=True)),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tokens",
                        to="policies.membership",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="inquiry",
            name="token",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="policies.token",
            ),
        ),
        migrations.CreateModel(
            name="Device",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=policies.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("hostname", models.CharField(blank=True, max_length=100)),
                ("hosts", policies.models.base.JsonText(default=list)),
                ("client_version", models.CharField(blank=True, max_length=100)),
                ("last_call_at", models.DateTimeField(null=True)),
                ("disconnected_at", models.DateTimeField(null=True)),
                (
                    "token",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="device",
                        to="policies.token",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="call",
            name="token",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="calls",
                to="policies.token",
            ),
        ),
        migrations.CreateModel(
            name="Undoing",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=policies.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                (
                    "label",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="undoing",
                        to="policies.label",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Webhook",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=policies.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("host", models.CharField(max_length=300)),
                ("encrypted_url", models.TextField()),
                ("encrypted_secret", models.TextField()),
                ("events", policies.models.base.JsonText()),
                (
                    "format",
                    models.CharField(
                        choices=[("standard", "standard"), ("slack", "slack")], max_length=20
                    ),
                ),
                ("site_url", models.CharField(max_length=300)),
                ("disabled_at", models.DateTimeField(null=True)),
                (
                    "team",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="webhooks",
                        to="policies.team",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=policies.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("event", models.CharField(max_length=50)),
                ("body", policies.models.base.JsonText()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "pending"),
                            ("delivered", "delivered"),
                            ("failed", "failed"),
                        ],
                        default="pending",
                        max_length=20,
                    ),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("next_attempt_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("detail", models.TextField(blank=True)),
                (
                    "webhook",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="policies.webhook",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Gap",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=policies.models.base.new_id,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("client_id", models.UUIDField()),
                ("started_at", models.DateTimeField()),
                ("ended_at", models.DateTimeField()),
                ("calls", models.PositiveIntegerField()),
                ("allowed", models.PositiveIntegerField()),
                (
                    "cause",
                    models.CharField(
                        choices=[
                            ("unreachable", "unreachable"),
                            ("timeout", "timeout"),
                            ("invalid_answer", "invalid answer"),
                            ("refused", "refused"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "device",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="gaps",
                        to="policies.device",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("device", "client_id"), name="one_gap")
                ],
            },
        ),
        migrations.CreateModel(
            name="Handout",
            fields=[
                (
                    "reviewer",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="policies.membership",
                    ),
                ),
                ("expires_at", models.DateTimeField()),
                (
                    "call",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="policies.call",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="DailyUsage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField()),
                ("requests", models.PositiveIntegerField(default=0)),
                ("answers", models.PositiveIntegerField(default=0)),
                ("spent_usd", models.FloatField(default=0)),
                ("dearest_usd", models.FloatField(default=0)),
                ("unpriced", models.PositiveIntegerField(default=0)),
                (
                    "judge",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="usage",
                        to="policies.judge",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("judge", "day"), name="one_usage_a_day")
                ],
            },
        ),
        migrations.AddIndex(
            model_name="judgment",
            index=models.Index(fields=["cache_key", "-finished_at"], name="reusable_judgments"),
        ),
        migrations.AddIndex(
            model_name="judgment",
            index=models.Index(fields=["status", "lost_at"], name="unfinished_judgments"),
        ),
        migrations.AddIndex(
            model_name="judgment",
            index=models.Index(fields=["member", "-created_at"], name="judgments_of_member"),
        ),
        migrations.AddIndex(
            model_name="judgment",
            index=models.Index(
                condition=models.Q(("inquiry__isnull", False)),
                fields=["inquiry"],
                name="judgments_of_inquiry",
            ),
        ),
        migrations.AddIndex(
            model_name="judgment",
            index=models.Index(
                condition=models.Q(("evaluation__isnull", False)),
                fields=["evaluation"],
                name="judgments_of_evaluation",
            ),
        ),
        migrations.AddIndex(
            model_name="judgment",
            index=models.Index(
                condition=models.Q(("call", None), ("purged_at", None)),
                fields=["created_at"],
                name="unpurged_questions",
            ),
        ),
        migrations.AddIndex(
            model_name="outputcheck",
            index=models.Index(condition=models.Q(("leak", True)), fields=["call"], name="leaks"),
        ),
        migrations.AddConstraint(
            model_name="storedcheckpoint",
            constraint=models.UniqueConstraint(fields=("team", "size"), name="one_checkpoint"),
        ),
        migrations.AddIndex(
            model_name="reviewitem",
            index=models.Index(fields=["team", "state"], name="items_by_state"),
        ),
        migrations.AddConstraint(
            model_name="policyversion",
            constraint=models.UniqueConstraint(fields=("team", "number"), name="one_version"),
        ),
        migrations.AddConstraint(
            model_name="packversion",
            constraint=models.UniqueConstraint(
                fields=("team", "pack_id", "version"), name="one_pack_version"
            ),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(fields=("team", "user"), name="one_membership"),
        ),
        migrations.AddConstraint(
            model_name="judge",
            constraint=models.UniqueConstraint(
                condition=models.Q(("removed_at", None)),
                fields=("team", "name"),
                name="one_judge_name",
            ),
        ),
        migrations.AddIndex(
            model_name="auditentry",
            index=models.Index(fields=["team", "-id"], name="audit_of_team"),
        ),
        migrations.AddIndex(
            model_name="auditentry",
            index=models.Index(fields=["subject_id"], name="audit_of_subject"),
        ),
        migrations.AddIndex(
            model_name="auditentry",
            index=models.Index(
                condition=models.Q(("is_change", True)), fields=["team", "-id"], name="changes"
            ),
        ),
        migrations.AddIndex(
            model_name="auditentry",
            index=models.Index(
                condition=models.Q(("sequence", None)), fields=["team", "id"], name="unsealed"
            ),
        ),
        migrations.AddConstraint(
            model_name="auditentry",
            constraint=models.UniqueConstraint(
                condition=models.Q(("sequence__isnull", False)),
                fields=("team", "sequence"),
                name="one_place",
            ),
        ),
        migrations.AddIndex(
            model_name="inquiry",
            index=models.Index(fields=["team", "-created_at"], name="inquiries_of_team"),
        ),
        migrations.AddIndex(
            model_name="call",
            index=models.Index(fields=["team", "-occurred_at"], name="calls_of_team"),
        ),
        migrations.AddIndex(
            model_name="call",
            index=models.Index(
                fields=[
                    "team",
                    "verdict",
                    "-occurred_at",
                    "origin",
                    "policy_version",
                    "member",
                    "review_probability",
                ],
                name="calls_by_verdict",
            ),
        ),
        migrations.AddIndex(
            model_name="call",
            index=models.Index(
                condition=models.Q(("review_order__isnull", False)),
                fields=[
                    "team",
                    "origin",
                    "verdict",
                    "occurred_at",
                    "policy_version",
                    "review_item",
                    "review_order",
                    "created_at",
                ],
                name="sampled_calls",
            ),
        ),
        migrations.AddIndex(
            model_name="call",
            index=models.Index(fields=["member", "-occurred_at"], name="calls_of_member"),
        ),
        migrations.AddIndex(
            model_name="call",
            index=models.Index(fields=["team", "run_id"], name="calls_of_run"),
        ),
        migrations.AddIndex(
            model_name="call",
            index=models.Index(
                condition=models.Q(("purged_at", None)),
                fields=["team", "occurred_at"],
                name="unpurged_calls",
            ),
        ),
        migrations.AddIndex(
            model_name="call",
            index=models.Index(
                condition=models.Q(("review_order__isnull", False)),
                fields=["team", "review_order"],
                name="drawn_calls",
            ),
        ),
        migrations.AddIndex(
            model_name="call",
            index=models.Index(
                condition=models.Q(("review_item__isnull", False)),
                fields=["review_item"],
                name="calls_of_item",
            ),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(fields=["status", "next_attempt_at"], name="due_deliveries"),
        ),
    ]
