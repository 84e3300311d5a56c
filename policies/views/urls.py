from django.contrib.auth.views import LogoutView
from django.urls import include, path

from policies.views import (
    accounts,
    approvals,
    calls,
    consent,
    devices,
    judges,
    overview,
    people,
    single_sign_on,
    teams,
    tokens,
)
from policies.views.policy import editor, history, previews, publishing

_team_pages = [
    path("approvals", approvals.inbox, name="approvals"),
    path("approvals/<uuid:approval_id>", approvals.approval, name="approval"),
    path("calls", calls.call_list, name="calls"),
    path("calls/<uuid:call_id>", calls.call_detail, name="call"),
    path("calls/<uuid:call_id>/exception", calls.make_exception, name="make-exception"),
    path("consent", consent.consent, name="consent"),
    path("consent/withdraw", consent.withdraw, name="withdraw-consent"),
    path("disclosure", consent.disclosure, name="disclosure"),
    path("devices", devices.device_list, name="devices"),
    path(
        "invitations/<uuid:invitation_id>/revoke",
        people.revoke_invitation,
        name="revoke-invitation",
    ),
    path("judges", judges.judge_list, name="judges"),
    path("judges/new", judges.new_judge, name="new-judge"),
    path("judges/<uuid:judge_id>", judges.edit_judge, name="judge"),
    path("judges/<uuid:judge_id>/remove", judges.remove_judge, name="remove-judge"),
    path("judges/<uuid:judge_id>/test", judges.test_judge, name="test-judge"),
    path("people", people.people, name="people"),
    path("people/<uuid:member_id>/remove", people.remove, name="remove-member"),
    path("people/<uuid:member_id>/role", people.change_role, name="change-role"),
    path("people/<uuid:member_id>/reset", people.reset_link, name="reset-link"),
    path("policy", editor.edit, name="policy"),
    path("policy/publish", publishing.publish, name="publish-policy"),
    path("policy/payload", previews.payload, name="sample-payload"),
    path("policy/try", previews.trial, name="try-call"),
    path("policy/versions", history.versions, name="policy-versions"),
    path("policy/versions/<int:number>", history.version, name="policy-version"),
    path("tokens", tokens.token_list, name="tokens"),
    path("tokens/<uuid:token_id>/revoke", tokens.revoke, name="revoke-token"),
]

urlpatterns = [
    path("", teams.home, name="home"),
    path("connect/<slug:user_code>", devices.connect, name="connect"),
    path("invitations/<slug:secret>", accounts.invitation, name="invitation"),
    path("password", accounts.password, name="password"),
    path("reset/<slug:secret>", accounts.reset, name="reset"),
    path("setup/<slug:secret>", accounts.setup, name="setup"),
    path("sign-in", accounts.SignInView.as_view(), name="sign-in"),
    path("sign-in/<slug:secret>", accounts.sign_in_by_link, name="sign-in-link"),
    path("sign-out", LogoutView.as_view(), name="sign-out"),
    path("sso/start", single_sign_on.start, name="sso"),
    path("sso/return", single_sign_on.finish, name="sso-return"),
    path("teams/new", teams.new_team, name="new-team"),
    path("t/<slug:team>", overview.overview, name="team"),
    path("t/<slug:team>/", include(_team_pages)),
]
