"""What to do about a comparison."""

from engine.analyses.compare.fit import Compared


def advice(found: Compared) -> str:
    if found.unseen:
        return "Collect results for each group before you choose."
    verdict, groups = found.verdict
    if found.claims and found.directed:
        return f"Go with {found.spoken(groups[0])}. There is no need to collect more data to tell which is best."
    if found.claims:
        return "Treat the gap as real. Which to prefer depends on whether higher or lower is better for you."
    if verdict in ("either", "negligible"):
        return "Choose among those that will do on other grounds, such as cost or simplicity."
    leader = found.spoken(found.lead.leader)
    fallback = f" If you cannot wait, {leader} is the best guess, but do not count on a gain." if found.directed else ""
    return f"Keep collecting data before you name a winner.{fallback}"
