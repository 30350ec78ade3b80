"""Compiled samplers, the threads that run them, and their diagnostics."""
