"""The settings of the parsers, the clients and the check of agent tests."""

from collections.abc import Mapping
from typing import Literal

from attrs import field, frozen


@frozen(kw_only=True)
class ParserOptions:
    """The `parser` section."""

    bot: str = ""
    """The API name of one bot or agent, where a project has several. Without it, Agentforce's lint
    reads every agent."""
    version: str = ""
    """The version to read, such as `v2`. The metadata does not say which is active, so the default
    is an agent's draft script, or else the newest version."""


@frozen(kw_only=True)
class EmulatorOptions:
    """The `client` section for `einstein-emulator`."""

    threshold: float = 0.3
    """Below this score, BotSIM's own intent model takes no intent."""
    actions: Mapping[str, str] = field(factory=dict, repr=False)
    """The addresses to call in place of mocks, by the action's name."""
    action_timeout: float = 10.0
    """The seconds to wait for such a call."""


@frozen(kw_only=True)
class RuntimeOptions:
    """The `client` section for `einstein-runtime`."""

    url: str = ""
    """The Runtime Base URL, from the dialog Add Connection. It is required."""
    org_url: str = ""
    """The ForceConfig Endpoint, from the same dialog. It is required."""
    org_id: str = ""
    """The org's 18-character id. It is required."""
    bot_id: str = ""
    """The bot's 18-character id. It is required."""
    username: str = ""
    """The user to sign in as. It is required."""
    login_url: str = "https://login.salesforce.com"
    """Where to sign in. A sandbox needs `https://test.salesforce.com`."""
    consumer_key_env: str = "EINSTEIN_CONSUMER_KEY"
    """The environment variable that holds the connected app's consumer key."""
    private_key_env: str = "EINSTEIN_PRIVATE_KEY"
    """The environment variable that holds the connected app's private key."""
    transfer: Literal["succeeded", "failed"] = "succeeded"
    """What the bot is told when it hands the user over. No human agent is ever called."""
    variables: Mapping[str, str] = field(factory=dict, repr=False)
    """The text variables with which each session begins."""
    threshold: float = 0.7
    """The least score at which an intent that the bot reports counts as taken."""
    concurrency: int = 4
    """The most sessions to hold at once."""
    rate: float | None = None
    """The most messages to send in a second."""


@frozen(kw_only=True)
class _AgentOptions:
    org_url: str = ""
    """The org's My Domain URL. It is required."""
    api_url: str = "https://api.salesforce.com"
    """The address of Salesforce's gateway to the agents."""
    variables: Mapping[str, str] = field(factory=dict, repr=False)
    """The values with which each session begins, by the names of the agent's variables."""
    bypass_user: bool | None = None
    """Act as the agent's own user, and not as the user who signed in. By default, this is on except
    for an employee agent."""
    concurrency: int = 4
    """The most sessions to hold at once."""
    rate: float | None = None
    """The most messages to send in a second."""


@frozen(kw_only=True)
class AgentApiOptions(_AgentOptions):
    """The `client` section for `agentforce-api`."""

    agent_id: str = ""
    """The id in the address of the agent's page in Setup. It is required."""
    consumer_key_env: str = "AGENTFORCE_CONSUMER_KEY"
    """The environment variable that holds the app's consumer key."""
    consumer_secret_env: str = "AGENTFORCE_CONSUMER_SECRET"
    """The environment variable that holds the app's consumer secret."""


@frozen(kw_only=True)
class PreviewOptions(_AgentOptions):
    """The `client` section for `agentforce-preview`."""

    access_token_env: str = "AGENTFORCE_ACCESS_TOKEN"
    """The environment variable that holds an access token for the org."""
    live_actions: bool = False
    """Run the org's real flows and Apex. Otherwise Salesforce makes up what they return."""


@frozen(kw_only=True)
class AgentTestOptions:
    """The section `[checks.agentforce-tests]`."""

    subject: str = ""
    """The `subjectName` of the tests to run, where that is not the agent's name in the project."""
