"""The built-in judge: graded rules about what programs do, applied to a parsed call."""

from policies.judges.builtin.judge import judge_call

__all__ = ["judge_call"]
