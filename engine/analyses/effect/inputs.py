"""What an analysis of a treatment asks for, beside its outcome."""

from engine.contract.settings import Labels
from engine.inputs.entries import Role

TREATMENT = Labels("treatment", "Treated when it is")
TREATED = Role("treated", "Treated", ("yes_no", "text"), success_option=TREATMENT.key, success_label=TREATMENT.label)
ADJUST = Role("adjust_for", "Adjust for", ("number", "yes_no", "text"), optional=True, several=True)
