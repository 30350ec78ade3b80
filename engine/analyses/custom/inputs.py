"""What a custom model asks for."""

from engine.contract.settings import Text

MODEL = Text("model", "Model")
HEADLINE = Text("headline", "Headline", refits=False, tip="The quantity that the finding is about.")
