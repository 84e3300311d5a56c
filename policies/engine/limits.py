"""The sizes past which input is refused."""

MAX_BODY_BYTES = 8 * 1024 * 1024
MAX_JSON_DEPTH = 64
MAX_POLICY_BYTES = 256 * 1024
MAX_RULES = 1000
