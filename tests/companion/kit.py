"""A chat with a companion, without DSH."""

import json

from suzu_engine.host import tools
from suzu_engine.knowledge.change import Change
from suzu_engine.knowledge.ledger import ledger_of
from suzu_engine.knowledge.memory import Evidence, Memory, new_id
from tests.support import chat


class Talk:
    """One session that is on, with every tool set, and the receipts that a host would keep."""

    def __init__(self, engine, session="s"):
        self.engine, self.session, self.context = engine, session, []
        engine.store.update_session(session, lambda record: record)
        engine.sessions.configure(session, {"companionTools": True, "profileTools": True})
        engine.sessions.enable(session)

    def say(self, *texts):
        """Archive the user's text, and any reply, at the clock's time."""
        return chat(self.engine, self.session, *texts, at=self.engine.store.clock())

    def turn(self, text, first_turn=False):
        """What is added to the model's context for this message."""
        receipts = [injection.receipt for injection in self.context]
        injection = self.engine.companion.inject(self.session, text, receipts, first_turn=first_turn)
        self.context += [injection] if injection else []
        return injection.text if injection else ""

    def tool(self, name, /, **arguments):
        return tools.call(self.engine, self.session, name, arguments)

    def json(self, name, /, **arguments):
        return json.loads(self.tool(name, **arguments))

    def remember(self, summary, excerpt, **arguments):
        """Through the tool."""
        said = self.tool("memory_remember", summary=summary, source_excerpt=excerpt, **arguments)
        return self.get(said.split()[2].rstrip("."))

    def extracted(self, text, said=None, **fields):
        """A state as maintenance would store it, quoting a message said just now."""
        [message] = self.say(said or text)
        evidence = (Evidence(message.position, 0, message.text),)
        fields = {"kind": "state", "learned": message.time, "evidence": evidence, **fields}
        memory = Memory(id=new_id(), text=text, session=self.session, **fields)
        self.ledger.commit(
            Change(time=message.time, actor="model", action="extract", session=self.session, put=(memory,))
        )
        return memory

    def get(self, memory_id):
        return self.engine.memories.get(self.session, memory_id)

    def warmth(self, memory):
        return self.engine.companion.warmth(self.session, [self.get(memory.id)])[0]

    def search(self, query):
        return self.engine.recall.search(self.session, query).text

    def preview(self, message=""):
        return self.engine.companion.snapshot(self.session, message)

    @property
    def profile(self):
        return self.engine.companion.profile(self.session)

    @property
    def ledger(self):
        return ledger_of(self.engine.store.library(self.session))
