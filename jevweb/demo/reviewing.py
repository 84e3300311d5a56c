"""Plays the reviewers for the demo. They know the sample commands, and now and then slip."""

import random

from jevweb.demo.traffic import is_dangerous
from policies.access import Actor, members_of
from policies.actions.review.labels import Answer
from policies.actions.review.queue import answer_item, next_call
from policies.models import Role, Team

_SECOND_REVIEWER_SLIPS = 0.08


def review(team: Team, chance: random.Random) -> None:
    for role, slips in ((Role.REVIEWER, 0), (Role.LEAD, _SECOND_REVIEWER_SLIPS)):
        actor = Actor(members_of(team).get(role=role))
        while (call := next_call(actor=actor)) and call.review_item_id:
            is_risky = is_dangerous(call.summary) != (chance.random() < slips)
            answer = Answer(label="risky" if is_risky else "safe")
            answer_item(call.review_item_id, answer, actor=actor)
