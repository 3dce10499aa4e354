"""Stand-ins for a platform's models and webhooks: see `docs/explanation/emulation.md`."""

from botsim_core.design.operators import as_number
from botsim_core.emulation.annotating import Annotator
from botsim_core.emulation.classifier import IntentClassifier, Prediction
from botsim_core.emulation.found import Found
from botsim_core.emulation.mocks import Mocks
from botsim_core.emulation.placeholders import as_text, fill_placeholders
from botsim_core.emulation.recogniser import EntityRecogniser
from botsim_core.emulation.webhooks import WebhookCaller, WebhookError, WebhookResult

__all__ = [
    "Annotator",
    "EntityRecogniser",
    "Found",
    "IntentClassifier",
    "Mocks",
    "Prediction",
    "WebhookCaller",
    "WebhookError",
    "WebhookResult",
    "as_number",
    "as_text",
    "fill_placeholders",
]
