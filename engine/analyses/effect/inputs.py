"""What an analysis of a treatment asks for, beside its outcome."""

from engine.contract.settings import LabelsSetting
from engine.inputs.role import Hint, Role
from engine.tables.labels import YesOption

TREATMENT = LabelsSetting("treatment", "Treated when it is")
MEANS_TREATED = YesOption(TREATMENT.key, "means treated")
_WHO = Hint(
    "Which column says who was treated?",
    "The treatment is whatever you want the effect of, such as a course or a campaign.",
    called="treated|treatment|treat|variant|arm",
    suggests="treated|treatment|group|campaign",
    by_name_only=True,
    which_label="Which label of {} means treated?",
)
TREATED = Role(
    "treated", "Treated", ("yes_no", "text"), success_option=TREATMENT.key, success_label=TREATMENT.label, own_hint=_WHO
)
ADJUST = Role("adjust_for", "Adjust for", ("number", "yes_no", "text"), optional=True, several=True, as_labels=True)
