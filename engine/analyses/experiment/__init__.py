"""An experiment read out whole: several metrics, guardrails and segments, and one piece of advice."""
