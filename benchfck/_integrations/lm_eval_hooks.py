"""Folders written by `benchfck export lm-eval` import this path, so it must stay."""

from benchfck.integrations.lm_eval_hooks import answer, load, prompt, score, share

__all__ = ["answer", "load", "prompt", "score", "share"]
