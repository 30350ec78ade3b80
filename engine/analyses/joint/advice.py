"""What to do about a link, or the lack of one."""


def advice(first: str, second: str, *, linked: bool) -> str:
    if linked:
        return f"Use {first} to help predict {second}. Only an experiment can show that one moves the other."
    return f"Do not rely on {first} to predict {second}, on these data alone."
