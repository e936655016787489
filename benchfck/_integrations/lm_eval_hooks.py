"""Folders written by `benchfck export lm-eval` import this path, so it must stay."""

from benchfck.addons.adapters.lm_eval_task import answer, load, prompt, score, share

__all__ = ["answer", "load", "prompt", "score", "share"]
