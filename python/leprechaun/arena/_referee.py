"""Plays games in which Python takes part. Batched entrants get all their waiting games at once."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from leprechaun import cell, pacs
from leprechaun._loading import describe, fresh_player
from leprechaun.arena._matches import Failure, Match, Question

ENGINE_TRADER = cell.bot("greedy")


def is_batched(entrant: Any) -> bool:
    return hasattr(entrant, "move_all") and not isinstance(entrant, type)


def referee(matches: Sequence[Match], entrants: Sequence[Any]) -> None:
    """Plays the matches to their ends, with one entrant for each seat."""
    agents = [
        [_agent(match, seat, entrant) for seat, entrant in enumerate(entrants)] for match in matches
    ]
    while waiting := {
        index: asked for index, match in enumerate(matches) if (asked := match.questions())
    }:
        answers: dict[int, dict[int, Any]] = {index: {} for index in waiting}
        batches: dict[tuple[int, str], list[tuple[int, Question]]] = defaultdict(list)
        for index, questions in waiting.items():
            for question in questions:
                agent = agents[index][question.seat]
                if is_batched(agent) and hasattr(agent, f"{question.method}_all"):
                    batches[question.seat, question.method].append((index, question))
                else:
                    answers[index][question.seat] = _ask(agent, question)
        for (seat, method), batch in batches.items():
            replies = _ask_all(
                getattr(entrants[seat], f"{method}_all"), [question for _, question in batch]
            )
            for (index, _), reply in zip(batch, replies, strict=True):
                answers[index][seat] = reply
        for index, replies_by_seat in answers.items():
            matches[index].answer(replies_by_seat)


def _agent(match: Any, seat: int, entrant: Any) -> Any:
    if isinstance(entrant, cell.Bot | pacs.Bot):
        return match.seat(entrant, seat)
    return entrant if is_batched(entrant) else _guarded(fresh_player, entrant)


def _guarded(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except (Exception, SystemExit) as error:
        return Failure(describe(error))


def _ask(agent: Any, question: Question) -> Any:
    if isinstance(agent, Failure):
        return agent
    if question.method == "trade" and not hasattr(agent, "trade"):
        agent = ENGINE_TRADER
    return _guarded(lambda: getattr(agent, question.method)(*question.arguments))


def _ask_all(method: Callable[..., Any], questions: list[Question]) -> list[Any]:
    """When a batch fails, its halves are asked again, so that only the games at fault are lost."""
    columns = [
        list(column) for column in zip(*(question.arguments for question in questions), strict=True)
    ]
    replies = _guarded(
        lambda: [reply for reply, _ in zip(method(*columns), questions, strict=True)]
    )
    if not isinstance(replies, Failure):
        return list(replies)
    half = len(questions) // 2
    return (
        _ask_all(method, questions[:half]) + _ask_all(method, questions[half:])
        if half
        else [replies]
    )
