"""What a platform calls the parts of a bot."""

from collections.abc import Mapping

from attrs import field, frozen


@frozen(kw_only=True)
class Nouns:
    """The words with which messages name the parts of a design. Each is singular, in lower case.

    Attributes:
        node, transition, slot, entity, intent, dialog, call, tool: The platform's word for each.
        handler: Its word for a transition that an event sets off.
        subagent: Its word for a node at which a language model holds the conversation.
        places: The other words with which a part of a `Place.element` may begin. That text lists
            parts from the outside in, each as a word and a name: `page Pay, route confirm`.
        local: What the platform writes in place of `LOCAL` in a slot's name.
        marks: By the sign with which their names begin, the word for slots that stand for
            something else, such as a context.
    """

    node: str = "node"
    transition: str = "transition"
    handler: str = "handler"
    slot: str = "slot"
    entity: str = "entity"
    intent: str = "intent"
    dialog: str = "dialog"
    call: str = "webhook"
    tool: str = "tool"
    subagent: str = "subagent"
    places: tuple[str, ...] = ()
    local: str = ""
    marks: Mapping[str, str] = field(factory=dict, hash=False)
