"""The settings of the parser and the client."""

from attrs import frozen


@frozen(kw_only=True)
class ParserOptions:
    """Paths within the project, as for `rasa train`. Left empty, the usual places are used."""

    domain: str = ""
    """The domain's file or folder within the project, where it is not the usual one."""
    data: tuple[str, ...] = ()
    """The files and folders of training data within the project, where they are not the usual ones.
    """
    config: str = ""
    """The model's configuration file within the project, where it is not the usual one."""
    rasa_version: str = ""
    """The release of Rasa Pro whose default patterns apply, such as `3.13`."""


@frozen(kw_only=True)
class ClientOptions:
    url: str = ""
    """The server's address, such as `http://127.0.0.1:5005`. A `credentials.yml`, if there is one,
    needs the line `rest:`. With no address, a project's flows are emulated."""
    token_env: str = ""
    """The environment variable that holds the API's `--auth-token`."""
    jwt_env: str = ""
    """The environment variable that holds a JSON web token for the API."""
    tracker: bool = True
    """Read the tracker after each message, if the server's API is on."""
