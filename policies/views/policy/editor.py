"""Editing the policy. Every way of making a draft ends at the same review page."""

from django import forms
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse

from policies.access import Actor, Right
from policies.actions.errors import StaleVersionError
from policies.actions.policies import publish_policy
from policies.engine.errors import InvalidInputError
from policies.engine.json_values import compact
from policies.engine.policy import Policy, read_policy
from policies.engine.policy_changes import changes_between, rebase
from policies.engine.strict_json import parse_json
from policies.models.policy_versions import current_policy, policy_at
from policies.reports.policy_warnings import policy_warnings
from policies.views.base import errors_into, go_to, render_page, team_page
from policies.views.policy.draft_form import DraftForm


class ReasonForm(forms.Form):
    reason = forms.CharField(
        label="Reason for this change",
        help_text="Kept with the version, for your team and its auditors.",
        max_length=1000,
    )


@team_page(GET=Right.READ_POLICY, POST=Right.MANAGE_TEAM)
def edit(request: HttpRequest, actor: Actor) -> HttpResponse:
    based_on = base_version(request, actor)
    if request.method == "GET" or "draft" in request.POST:
        draft = posted_draft(request) if request.POST else current_policy(actor.team)
        return form_page(request, actor, DraftForm(None, team=actor.team, policy=draft), based_on)
    form = DraftForm(request.POST, team=actor.team, policy=current_policy(actor.team))
    if policy := form.policy():
        return review_page(request, actor, policy, based_on)
    return form_page(request, actor, form, based_on, status=400)


@team_page(POST=Right.MANAGE_TEAM)
def publish(request: HttpRequest, actor: Actor) -> HttpResponse:
    draft, based_on = posted_draft(request), base_version(request, actor)
    form = ReasonForm(request.POST)
    try:
        if form.is_valid():
            with errors_into(form):
                version = publish_policy(
                    actor=actor,
                    document=draft.model_dump(),
                    reason=form.cleaned_data["reason"],
                    based_on=based_on,
                )
                messages.success(request, f"Version {version.number} is in force.")
                return go_to(actor, "policy")
    except StaleVersionError:
        actor.team.refresh_from_db()
    return review_page(request, actor, draft, based_on, form)


def form_page(
    request: HttpRequest, actor: Actor, form: DraftForm, based_on: int, status: int = 200
) -> HttpResponse:
    return render_page(
        request,
        actor,
        "policy/form.html",
        status=status,
        form=form,
        has_errors=status != 200,
        based_on=based_on,
        version=actor.team.policy_versions.defer("document").get(number=based_on),
    )


def review_page(
    request: HttpRequest, actor: Actor, draft: Policy, based_on: int, form: ReasonForm | None = None
) -> HttpResponse:
    """If someone published meanwhile, the draft's changes are carried onto their version."""
    team, current = actor.team, current_policy(actor.team)
    overtaken_by = team.policy_versions.filter(number__gt=based_on).order_by("number")
    base, clashes = policy_at(team.pk, based_on), list[str]()
    if overtaken_by:
        draft, clashes = rebase(base, draft, onto=current)
    return render_page(
        request,
        actor,
        "policy/review.html",
        status=409 if overtaken_by else 200,
        form=form or ReasonForm(),
        draft=compact(draft.model_dump()),
        draft_policy=draft,
        based_on=team.policy_version,
        changes=changes_between(current, draft),
        warnings=policy_warnings(team, draft),
        overtaken_by=overtaken_by,
        their_changes=changes_between(base, current),
        clashes=clashes,
    )


def posted_draft(request: HttpRequest) -> Policy:
    try:
        return read_policy(parse_json(request.POST.get("draft", "").encode()))
    except InvalidInputError as error:
        raise BadRequest(str(error)) from None


def base_version(request: HttpRequest, actor: Actor) -> int:
    """The version that the draft started from."""
    latest = actor.team.policy_version
    field = forms.IntegerField(min_value=1, max_value=latest)
    try:
        return int(field.clean(request.POST.get("based_on", latest)))
    except forms.ValidationError:
        raise BadRequest("The draft is based on a version that does not exist.") from None
