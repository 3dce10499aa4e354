"""The ids that the parts of an agent have in its design, in findings and in traces."""

from collections import defaultdict

from botsim_core import Kind
from botsim_einstein.agentforce.agent import Agent, Choice, Function, Topic


class Ids:
    """Where a design holds `several` agents, each id begins with its agent's name."""

    def __init__(self, agent: Agent, *, several: bool = False) -> None:
        self._prefix = f"{agent.name}/" if several else ""
        # Each subagent defines its own actions, so one name may stand for several.
        self._kinds: dict[str, list[object]] = defaultdict(list)
        for topic in agent.topics.values():
            for name, function in topic.functions.items():
                if _signature(function) not in self._kinds[name]:
                    self._kinds[name].append(_signature(function))

    def of(self, name: str) -> str:
        """Return the id of a topic's node, or of a variable's slot."""
        return self._prefix + name

    def tool(self, topic: Topic, function: str) -> str:
        is_shared = len(self._kinds.get(function, ())) < 2
        return self.of(function if is_shared else f"{topic.name}/{function}")

    def way(self, topic: Topic, choice: Choice) -> str:
        return self.of(f"{topic.name}/{choice.name}")

    def node(self, name: str) -> str:
        return Kind.NODE.of(self.of(name))

    def slot(self, name: str) -> str:
        return Kind.SLOT.of(self.of(name))


def _signature(function: Function) -> object:
    inputs = {
        name: (given.schema.get("type"), given.required)
        for name, given in (function.inputs or {}).items()
    }
    return function.target, function.confirms, inputs
