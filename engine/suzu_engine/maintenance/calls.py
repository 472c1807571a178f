"""One paid call: reserved before, recorded after, and open to cancelling while it waits."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait

from suzu_engine.errors import Cancelled
from suzu_engine.maintenance.estimate import likely_output
from suzu_engine.maintenance.instructions import INSTRUCTIONS
from suzu_engine.maintenance.prompt import Prompt
from suzu_engine.maintenance.spend import Call, Spend
from suzu_engine.models.chat import ChatModel, Reply, Request, Usage
from suzu_engine.models.http import ServiceError
from suzu_engine.text.size import estimate_tokens

POLL_SECONDS = 0.2


def likely_usage(prompt: Prompt) -> Usage:
    said = [estimate_tokens(message.text) for message in prompt.batch.messages]
    return Usage(input=estimate_tokens(INSTRUCTIONS + prompt.text), output=likely_output(len(said), sum(said)))


def call_model(
    model: ChatModel, prompt: Prompt, seconds: float, spend: Spend, call: Call, waiting: Callable[[], None]
) -> Reply:
    """The reply, with its usage estimated if the provider gave none. `waiting` may raise to give up.

    A call that times out stays on record at its reservation, since it may be billed in full. One that the user stops
    is entered at what a whole reply would likely have used, so that cancelling does not eat the day's cap.
    """
    request = Request(INSTRUCTIONS, prompt.text, call.usage.output, seconds, wants_json=True)
    outcome: Future[Reply] = Future()
    abandoned = threading.Event()

    def complete() -> Reply:
        try:
            reply = model.complete(request, abandoned)
        except ServiceError as error:
            if error.kind not in ("timeout", "reply") and not abandoned.is_set():
                spend.settle(call, Usage())
            raise
        output = request.max_tokens if reply.finish == "length" else estimate_tokens(reply.text)
        usage = reply.usage or Usage(input=call.usage.input, output=output)
        spend.settle(call, usage, estimated=reply.usage is None)
        return reply._replace(usage=usage)

    def run() -> None:
        try:
            outcome.set_result(complete())
        except Exception as error:  # noqa: BLE001 - raised again in the caller's thread
            outcome.set_exception(error)

    threading.Thread(target=run, name="suzu-model", daemon=True).start()
    try:
        while not wait([outcome], POLL_SECONDS).done:
            waiting()
    except (Cancelled, KeyboardInterrupt):
        if not outcome.done():
            output = min(likely_usage(prompt).output, call.usage.output)
            spend.settle(call, Usage(input=call.usage.input, output=output), estimated=True)
        raise
    finally:
        abandoned.set()
    return outcome.result()
