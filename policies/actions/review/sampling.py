from policies.models import Call


def draw_for_review(call: Call) -> None:
    """Fill in the review columns of an unsaved call."""
