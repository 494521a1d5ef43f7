"""A question and its follow-up through `slashsheet serve`, on each kind of model server."""

from functools import partial

import pytest

from tests.standins.model import call, say
from tests.standins.model_vendors import Ollama, Vendor
from tests.standins.telegram import USER, TelegramServer
from tests.support.agent import SALES, TOTAL
from tests.support.serve import serving

pytestmark = pytest.mark.slow

SERVERS = {
    "Azure or a gateway": (partial(Vendor, "current OpenAI model"), {}),
    "no reasoning": (partial(Vendor, "model without reasoning"), {"SLASHSHEET_MODEL_API": "responses"}),
    "DeepSeek": (partial(Vendor, "DeepSeek"), {}),
    "Gemini": (partial(Vendor, "Gemini"), {}),
    "Ollama": (Ollama, {}),
}


@pytest.mark.parametrize("name", SERVERS)
async def test_a_question_and_its_follow_up_are_answered(tmp_path, name):
    make, settings = SERVERS[name]
    async with make() as model, TelegramServer() as telegram:
        env = {**model.env(), **telegram.env(), **settings, "SLASHSHEET_ALLOW": f"telegram:{USER}"}
        async with serving(tmp_path / "home", **env, SLASHSHEET_PACE_SENDS="0"):
            # Ollama shows itself by an answer, which is then asked for again.
            model.script(*[call("query", sql=TOTAL)] * (1 + (name == "Ollama")), say("It is 7,451.5."))
            asked = telegram.send_document("sales.csv", SALES.encode(), "/ask how are we doing?")
            await telegram.wait_for_reply(asked, "It is 7,451.5.")
            model.script(call("query", sql="SELECT sum(Units) FROM data"), say("We sold 43."))
            await telegram.wait_for_reply(telegram.send_text("/ask and how did that go?"), "We sold 43.")
            assert "7,451.5" in model.requests[0].text
