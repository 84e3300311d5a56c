from django.urls import include, path
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

from policies.api import calls, consent, devices, judges, people, policy, previews, stats, tokens

app_name = "api"

urlpatterns = [
    path("calls", calls.CallsView.as_view(), name="calls"),
    path("calls/<uuid:call_id>", calls.CallView.as_view(), name="call"),
    path("calls/<uuid:call_id>/outcome", calls.OutcomeView.as_view(), name="outcome"),
    path("calls/<uuid:call_id>/output", calls.OutputView.as_view(), name="output"),
    path("calls/<uuid:call_id>/exception", calls.ExceptionView.as_view(), name="exception"),
    path("consents", consent.TeamConsentView.as_view(), name="consents"),
    path("consent", consent.ConsentView.as_view(), name="consent"),
    path("device", devices.ThisDeviceView.as_view(), name="device"),
    path("device/gaps", devices.GapsView.as_view(), name="gaps"),
    path("device-requests", devices.DeviceRequestsView.as_view(), name="device-requests"),
    path("device-requests/claim", devices.ClaimView.as_view(), name="claim"),
    path("devices", devices.DevicesView.as_view(), name="devices"),
    path("invitations", people.InvitationsView.as_view(), name="invitations"),
    path("invitations/<uuid:invitation_id>", people.InvitationView.as_view(), name="invitation"),
    path("judges", judges.JudgesView.as_view(), name="judges"),
    path("judges/<uuid:judge_id>", judges.JudgeView.as_view(), name="judge"),
    path("judges/<uuid:judge_id>/test", judges.JudgeTestView.as_view(), name="judge-test"),
    path("members", people.MembersView.as_view(), name="members"),
    path("members/<uuid:member_id>", people.MemberView.as_view(), name="member"),
    path("members/<uuid:member_id>/reset-link", people.ResetLinkView.as_view(), name="reset-link"),
    path("policy", policy.PolicyView.as_view(), name="policy"),
    path("policy/versions", policy.PolicyVersionsView.as_view(), name="policy-versions"),
    path("policy/versions/<int:number>", policy.PolicyVersionView.as_view(), name="policy-version"),
    path("policy/replay", previews.ReplayView.as_view(), name="replay"),
    path("policy/try", previews.TrialView.as_view(), name="try"),
    path("receipts", consent.ReceiptsView.as_view(), name="receipts"),
    path("stats/judges", stats.JudgeStatsView.as_view(), name="judge-stats"),
    path("stats/overview", stats.OverviewView.as_view(), name="overview"),
    path("teams", people.TeamsView.as_view(), name="teams"),
    path("tokens", tokens.TokensView.as_view(), name="tokens"),
    path("tokens/<uuid:token_id>", tokens.TokenView.as_view(), name="token"),
    path("", include("policies.api.audit.urls")),
    path("", include("policies.api.review.urls")),
    path("schema", SpectacularJSONAPIView.as_view(), name="schema"),
    path(
        "docs",
        SpectacularSwaggerSplitView.as_view(url_name="api:schema", template_name="api_docs.html"),
        name="docs",
    ),
]
