"""What a custom model asks for."""

from engine.contract.settings import Text

MODEL = Text("model", "Model")
