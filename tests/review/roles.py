API = {}
TEAM_PAGES = {}
OPEN = {}


def parts(lead, member, call_id):
    return {}
