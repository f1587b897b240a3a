"""Answers as real servers send them, and what a server may be sent."""

import copy
import pickle

import pytest
from chat import ChatServer, first_listed
from leprechaun import cell, pacs, text

pytestmark = pytest.mark.extras
HELLO = [{"role": "user", "content": "Hello."}]


def completion(content, reason="stop", **more):
    return {"choices": [{"message": {"content": content, **more}, "finish_reason": reason}]}


@pytest.mark.parametrize(
    "body",
    [
        completion(
            [{"type": "thinking", "thinking": [{"text": "no"}]}, {"type": "text", "text": "yes"}]
        ),
        completion([{"type": "reasoning", "text": "no"}, "y", {"text": "es"}]),
        completion("yes", "eos_token", reasoning_content="no") | {"usage": None},
        completion("yes", None) | {"error": None, "usage": {"prompt_tokens": "7"}},
    ],
)
def test_only_the_spoken_text_is_read(chat_server, body):
    chat_server.fault = lambda _: body
    assert text.openai("mock")(HELLO) == "yes"


@pytest.mark.parametrize(
    ("body", "words", "requests"),
    [
        ({"error": {"code": 429, "message": "slow down"}}, "slow down", 2),
        ({"error": {"code": 402, "message": "no credit"}}, "no credit", 1),
        ({"object": "error", "code": 400, "message": "too long"}, "too long", 1),
        (
            {"choices": [{"error": {"message": "upstream"}, "message": {"content": "a"}}]},
            "upstream",
            2,
        ),
        ({"choices": []}, "choices", 2),
        (completion("ACTION: east", "abort"), "abort", 2),
        (completion("ACTION: east", "content_filter"), "content_filter", 2),
        (completion(None, None), "broke its reply off", 2),
        (b'{"choices": [{"mess', "broken", 2),
    ],
)
def test_a_servers_fault_is_tried_again_or_told_and_never_charged(
    chat_server, body, words, requests
):
    chat_server.fault, agent = lambda _: body, text.Agent(text.openai("mock", max_retries=1))
    with pytest.raises(text.ModelError, match=words):
        cell.play("pond", [agent])
    assert (len(chat_server.requests), any(agent.counts.values())) == (requests, False)


@pytest.mark.parametrize(("context", "stops"), [(1024, True), (4096, True), (10**6, False)])
def test_a_run_stops_when_the_server_drops_its_context(chat_server, context, stops):
    chat_server.count_tokens = lambda prompt: min(context, len(prompt) // 3)
    chat_server.reply = lambda messages: "Thinking. " * 150 + "\n" + first_listed(messages)
    team = pacs.Lineup("greedy", eater=text.Agent(text.openai("mock")))
    try:
        pacs.play("orchard", team, seed=0, max_turns=30)
    except text.ModelError as error:
        problem = str(error)
    else:
        problem = ""
    assert (f"only {context} tokens" in problem) == stops


def test_a_key_goes_only_to_its_own_server(chat_server, monkeypatch):
    secrets = {"OPENAI_API_KEY": "secret-key", "OPENAI_ORG_ID": "secret-org", "OTHER": "other-key"}
    for name, value in (secrets | {"OPENAI_CUSTOM_HEADERS": "X-Token: secret-token"}).items():
        monkeypatch.setenv(name, value)
    chat_server.reply = str
    text.openai("mock", f"{chat_server.address}/")(HELLO)
    assert (chat_server.keys, "secret-org" in chat_server.headers) == ({"secret-key"}, True)
    with ChatServer() as other:
        other.reply = str
        text.openai("mock", other.address)(HELLO)
        text.openai("mock", other.address, key_variable="OTHER")(HELLO)
        other.fault = lambda _: 401
        with pytest.raises(text.ModelError, match="key_variable"):
            text.openai("mock", other.address)(HELLO)
    assert other.keys == {"none", "other-key"}
    assert not any("secret" in value for value in other.headers)


def test_max_calls_bounds_copies_and_retries(chat_server):
    ask = text.openai("mock", max_calls=5)
    chat_server.reply, chat_server.fault = str, lambda number: 500 if number % 2 else None
    for each in (copy.deepcopy(ask), pickle.loads(pickle.dumps(ask))):
        each(HELLO)
    with pytest.raises(text.ModelError, match="all 5 calls"):
        ask(HELLO)
    assert len(chat_server.requests) == 5


def test_the_settings_of_a_name_have_their_parameters_types(chat_server):
    name = 'openai:mock:user=123:stop=[/INST]:top_p=.9:logprobs=True:seed=7:extra_body={"k":"1"}'
    cell.play("pond", [name], max_turns=1, leprechauns=0)
    sent = {"user": "123", "stop": "[/INST]", "top_p": 0.9, "logprobs": True, "seed": 7, "k": "1"}
    assert sent.items() <= chat_server.requests[0].items()
    with pytest.raises(ValueError, match="temperature must be a number, not 'hot'"):
        cell.play("pond", ["openai:mock:temperature=hot"])
