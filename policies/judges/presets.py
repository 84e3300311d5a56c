"""Where judges are served, as a starting point for the judge form."""

from typing import NamedTuple


class Preset(NamedTuple):
    label: str
    url: str
    model: str
    # None where the endpoint reports the cost of each request.
    usd_per_million_input_tokens: float | None
    note: str
    kind: str = "systemone"


PRESETS = {
    "typesafe": Preset(
        "TypeSafe",
        "https://api.typesafe.ai/v1/systemone",
        "jev-latest",
        0.042,
        "TypeSafe reports no cost, so check the price below against your plan.",
    ),
    "openrouter": Preset(
        "OpenRouter",
        "https://openrouter.ai/api/v1/systemone",
        "~typesafe/jev-latest",
        None,
        "OpenRouter reports the cost of each request.",
    ),
    "vercel": Preset(
        "Vercel",
        "https://ai-gateway.vercel.sh/typesafe/v1/systemone",
        "typesafe-ai/jev",
        None,
        "Use an AI Gateway key. Vercel reports the cost of each request.",
    ),
    "ollama": Preset(
        "Ollama",
        "http://localhost:11434/v1/systemone",
        "nimble",
        0,
        "Needs Ollama 0.35 or later, no key, and JEVWEB_PRIVATE_HOSTS=localhost on this server.",
    ),
    "chat": Preset(
        "A chat model",
        "",
        "",
        None,
        "Any OpenAI-compatible endpoint that supports json_schema replies. Chat models are slow, "
        "so check the policy's deadline.",
        kind="chat",
    ),
}
