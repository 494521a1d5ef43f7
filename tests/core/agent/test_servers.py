"""Each vendor's habits, met by the request that `doctor` and real questions send."""

import pytest

from core.agent import Agent, AgentConfig
from core.skillpacks import SkillLoader, default_roots
from tests.standins.model import KEY, MODEL, ModelServer, call, error, say
from tests.standins.model_vendors import Ollama, Vendor

ROUND = (call("query", sql="SELECT 1"), say("7,451.5"))


@pytest.fixture
def check(tmp_path):
    async def run(server, times=1, **settings):
        config = AgentConfig(**{"model": MODEL, "api_key": KEY, "base_url": server.url, **settings})
        agent = Agent(config, None, SkillLoader(default_roots(tmp_path, ())))
        try:
            return [await agent.check() for _ in range(times)][-1]
        finally:
            await agent.close()

    return run


@pytest.mark.parametrize(
    ("vendor", "api", "refusals"),
    [
        ("current OpenAI model", "", 1),
        ("model without reasoning", "responses", 1),
        ("DeepSeek", "", 1),
        ("Gemini", "", 0),
    ],
)
async def test_a_refusal_is_learnt_once(check, vendor, api, refusals):
    async with Vendor(vendor) as server:
        server.script(*ROUND * 2)
        found = await check(server, times=2, api=api)
    assert found.ok and "calls tools" in found.detail and server.refused == refusals


@pytest.mark.parametrize(
    ("vendor", "api", "cause"),
    [("current OpenAI model", "chat", "/v1/responses"), ("no tool results", "", "no role")],
)
async def test_what_cannot_be_mended_is_a_fault_with_its_cause(check, vendor, api, cause):
    async with Vendor(vendor) as server:
        server.script(*ROUND)
        found = await check(server, api=api)
    assert not found.ok and cause in found.detail


async def test_a_host_that_refuses_reasoning_gets_none(check):
    async with ModelServer() as server:
        server.script(error(400, "property 'reasoning_content' is unsupported"), say("Hello"))
        assert (await check(server, model="deepseek-distill")).ok
    assert ["reasoning_content" in seen.text for seen in server.requests] == [True, False]


async def test_ollama_is_asked_for_a_window_that_holds_the_request(check):
    async with Ollama() as server:
        server.script(*ROUND)
        found = await check(server)
    assert "by ollama answers and calls tools" in found.detail and server.windows == [16_384] * 2
    assert server.requests[1].items[-1]["tool_name"] == "query"


@pytest.mark.parametrize(
    ("habits", "api", "cause"),
    [
        ({"native": False}, "", "read only 4,096 tokens"),
        ({}, "chat", "OLLAMA_CONTEXT_LENGTH"),
        ({"largest_window": 2048}, "", "more than the model's context"),
    ],
)
async def test_an_answer_to_a_cut_request_is_never_used(check, habits, api, cause):
    async with Ollama(**habits) as server:
        found = await check(server, api=api)
    assert not found.ok and cause in found.detail


@pytest.mark.parametrize(
    ("url", "api"),
    [
        ("", "responses"),
        ("https://eu.api.openai.com/v1/", "responses"),
        ("https://corp.openai.azure.com/openai/v1/", "responses"),
        ("https://corp.services.ai.azure.com/openai/v1/", "responses"),
        ("https://api.openai.com.example/v1", "chat"),
        ("http://localhost:11434/v1", "ollama"),
        ("http://127.0.0.1:1/v1", "chat"),
    ],
)
def test_the_default_api_follows_the_address(url, api):
    assert AgentConfig("m", "k", url).effective_api == api
