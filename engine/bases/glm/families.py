"""The kinds of outcome that a regression can describe."""

from typing import NamedTuple

from engine.bases.sampled.priors import Slot, positive
from engine.contract.assumptions import OVERDISPERSION, ZEROS
from engine.contract.settings import Choice
from engine.estimators.glm import COUNTING, LEAST_SQUARES, LOGISTIC, PROPORTIONAL, Quasi


class LinkFunction(NamedTuple):
    """`text` turns a linear predictor into a mean, in a model. `ratio` names the exponential of a slope."""

    scale: str
    text: str
    ratio: str = ""


IDENTITY = LinkFunction("", "{}")
LOGIT = LinkFunction("log odds", "invlogit({})", "odds ratio")
LOG_RATE = LinkFunction("log rate", "exp({})", "rate ratio")
LOG_AMOUNT = LinkFunction("log amount", "exp({})", "ratio")
CUMULATIVE = LinkFunction("log odds of a higher level", "invlogit({})", "odds ratio")  # less a cut, for each level

SD = positive("sd", "Spread around the fit", "How far single rows typically lie from the fit (standard deviation).")
DF = positive("df", "Tails", "Degrees of freedom: the fewer, the more outliers are expected.", "Gamma(2, 0.1)")
SHAPE = positive("shape", "Evenness", "The shape: the lower, the more the rows vary.", "LogNormal(1.5, 2)")


class GlmFamily(NamedTuple):
    """In `text`, {mean} is the link's mean times the {size}, which is the trials or the exposure.

    `quasi` is how the checks fit it, which for a `logged` family is to the logs. With `zeros`, a second regression
    gives the chance of a zero, and `text` describes the other rows. `widened` is the family that allows for
    overdispersion.
    """

    key: str
    label: str
    method: str
    link: LinkFunction
    text: str
    quasi: Quasi
    slots: tuple[Slot, ...] = ()
    size_role: str = ""
    logged: bool = False
    zeros: bool = False
    widened: str = ""

    @property
    def yes_no(self) -> bool:
        return self.link is LOGIT and not self.size_role

    @property
    def whole(self) -> bool:
        return self.link in (LOGIT, LOG_RATE)

    @property
    def allows_for(self) -> tuple[str, ...]:
        """The departures from the plain model that it has built in."""
        built_in = {OVERDISPERSION.key: self.whole and bool(self.slots), ZEROS.key: self.zeros}
        return tuple(key for key, allowed in built_in.items() if allowed)


NORMAL = GlmFamily(
    "normal",
    "An amount",
    "Linear regression with normal errors",
    IDENTITY,
    "Normal(linear, {sd})",
    LEAST_SQUARES,
    (SD,),
)
STUDENT = NORMAL._replace(
    key="student",
    label="Amount with outliers",
    method="Linear regression with Student-t errors",
    text="StudentT(df, linear, {sd})",
    slots=(SD, DF),
)
LOGNORMAL = GlmFamily(
    "lognormal",
    "Amount with a long tail",
    "Lognormal regression",
    LOG_AMOUNT._replace(text="exp({} + sd^2 / 2)"),
    "LogNormal({log_median}, {sd})",
    LEAST_SQUARES,
    (SD,),
    logged=True,
)
GAMMA = GlmFamily(
    "gamma",
    "Amount above 0",
    "Gamma regression",
    LOG_AMOUNT,
    "Gamma({shape}, {shape} * exp(-linear))",
    PROPORTIONAL,
    (SHAPE,),
)
HURDLE = GAMMA._replace(key="hurdle", label="Zero, or an amount", method="Hurdle gamma regression", zeros=True)
HURDLE_LOGNORMAL = LOGNORMAL._replace(
    key="hurdle_lognormal",
    label="Zero, or a long tail",
    method="Hurdle lognormal regression",
    quasi=PROPORTIONAL,
    logged=False,
    zeros=True,
)
BERNOULLI = GlmFamily("bernoulli", "Yes or no", "Logistic regression", LOGIT, "Bernoulli(invlogit(linear))", LOGISTIC)
BETA_BINOMIAL = GlmFamily(
    "beta_binomial",
    "Scattered successes",
    "Beta-binomial logistic regression",
    LOGIT,
    "BetaBinomial({size}, {shape} * invlogit(linear), {shape} * invlogit(-linear))",
    LOGISTIC,
    (SHAPE._replace(fixed="LogNormal(3, 2.5)"),),
    "trials",
)
BINOMIAL = GlmFamily(
    "binomial",
    "Successes in trials",
    "Binomial logistic regression",
    LOGIT,
    "Binomial({size}, invlogit(linear))",
    LOGISTIC,
    size_role="trials",
    widened=BETA_BINOMIAL.key,
)
NEGATIVE_BINOMIAL = GlmFamily(
    "negative_binomial",
    "A scattered count",
    "Negative binomial regression",
    LOG_RATE,
    "NegativeBinomial({mean}, {shape})",
    COUNTING,
    (SHAPE,),
    "exposure",
)
POISSON = GlmFamily(
    "poisson",
    "A count",
    "Poisson regression",
    LOG_RATE,
    "Poisson({mean})",
    COUNTING,
    size_role="exposure",
    widened=NEGATIVE_BINOMIAL.key,
)
ZERO_INFLATED = NEGATIVE_BINOMIAL._replace(
    key="zero_inflated",
    label="Count with extra zeros",
    method="Zero-inflated negative binomial regression",
    zeros=True,
)
ORDINAL = GlmFamily(
    "ordinal", "A step on a scale", "Ordinal logistic regression", CUMULATIVE, "Ordinal(linear, {cuts})", LOGISTIC
)

FAMILIES = {
    family.key: family
    for family in (
        *(NORMAL, STUDENT, LOGNORMAL, GAMMA, HURDLE, HURDLE_LOGNORMAL),
        *(BERNOULLI, BINOMIAL, BETA_BINOMIAL, ORDINAL),
        *(POISSON, NEGATIVE_BINOMIAL, ZERO_INFLATED),
    )
}
AUTOMATIC = "auto"
FAMILY = Choice(
    "family",
    "Outcome is",
    {AUTOMATIC: "Auto"} | {key: family.label for key, family in FAMILIES.items()},
    tip="The family: normal, Student-t, lognormal, gamma, hurdle, Bernoulli, binomial, beta-binomial, ordinal, "
    "Poisson, negative binomial or zero-inflated. Auto follows the column and the checks.",
)
