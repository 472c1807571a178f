"""A scripted chat model. It tests the plumbing, and says nothing about the quality of extraction."""

import json
import re

from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.models.chat import Reply, Usage

USAGE = Usage(input=900, cached=100, output=50)


class Scripted:
    """Answers with each of `answers` in turn, then repeats the last.

    An answer is a list of claims, a whole reply as a dict, text or Reply, an error, or a function of the request.
    """

    def __init__(self, engine, *answers):
        self.answers = list(answers) or [[]]
        self.requests = []
        engine.maintenance.lend(lambda session: self)

    def complete(self, request, abandoned):
        self.requests.append(request)
        answer = self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]
        if callable(answer):
            answer = answer(request.user)
        if isinstance(answer, Exception):
            raise answer
        return answer if isinstance(answer, Reply) else Reply(reply_text(answer), usage=USAGE)

    @property
    def sent(self):
        return [request.user for request in self.requests]


def reply_text(answer):
    if isinstance(answer, list):
        answer = {"memories": answer}
    return answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)


def claim(text, quote, number=1, **fields):
    return {"text": text, "q": [[number, quote]], **fields}


def maintain(engine, answer, session="s"):
    Scripted(engine, answer)
    return engine.maintenance.run(session)


def numbered(request):
    """The texts of a request's batch."""
    return [json.loads(text) for text in re.findall(r'^\d+ [^"]*(".*")$', request, re.MULTILINE)]


def claims(engine, status="live", session="s"):
    return [one for one in ledger_of(engine.store.library(session)).all() if one.is_claim and one.status == status]


def nodes(engine, kind, session="s"):
    return {one.title: one for one in ledger_of(engine.store.library(session)).live() if one.kind == kind}
