"""Loopback gRPC servers that speak Google's API and answer from the emulators."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import google.auth
import grpc
import pytest
from google.auth.exceptions import DefaultCredentialsError
from google.cloud import dialogflow_v2, dialogflowcx_v3
from google.longrunning.operations_pb2 import Operation
from google.protobuf.json_format import ParseDict

import botsim_dialogflow
from botsim_dialogflow.cx import export as cx_export
from botsim_dialogflow.cx.emulator import session as cx
from botsim_dialogflow.cx.schema import Handler
from botsim_dialogflow.es import export as es_export
from botsim_dialogflow.es.emulator import session as es


class Front:
    """`refusals` are statuses for the next calls, and `extra` is merged into every response."""

    def __init__(self, source):
        self.agent = self.load(source)
        self.sessions, self.requests, self.refusals, self.extra = {}, [], [], {}
        self.archive = b""
        self.server = grpc.server(ThreadPoolExecutor(1))
        for service, method, handle in (
            ("Sessions", "DetectIntent", self.detect_intent),
            ("Agents", "ExportAgent", self.export_agent),
        ):
            kind = getattr(self.api, f"{method}Request")
            handler = grpc.unary_unary_rpc_method_handler(
                handle, kind.deserialize, lambda message: message.SerializeToString()
            )
            name = f"{kind.pb().DESCRIPTOR.file.package}.{service}"
            self.server.add_generic_rpc_handlers(
                [grpc.method_handlers_generic_handler(name, {method: handler})]
            )
        self.endpoint = f"http://127.0.0.1:{self.server.add_insecure_port('127.0.0.1:0')}"
        self.server.start()

    def flags(self, **options):
        options = {"agent": self.path, "endpoint": self.endpoint, "rate": 5000, **options}
        return ["--client", self.client, *(f"--set=client.{k}={v}" for k, v in options.items())]

    def admit(self, request, context):
        self.requests.append(request)
        if self.refusals:
            context.abort(self.refusals.pop(0), "refused")

    def detect_intent(self, request, context):
        self.admit(request, context)
        if len(request.query_input.text.text) > 256 or len(request.session.split("/")[-1]) > 36:
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, "too long")
        result = asyncio.run(self.answer(request))
        response = ParseDict({"queryResult": result}, self.api.DetectIntentResponse.pb()())
        return ParseDict(self.extra, response)

    def export_agent(self, request, context):
        self.admit(request, context)
        operation = Operation(name="export", done=True)
        operation.response.Pack(self.api.ExportAgentResponse.pb()(agent_content=self.archive))
        return operation


class CxFront(Front):
    api, client, path = dialogflowcx_v3, "dialogflow-cx", "projects/p/locations/eu/agents/a"

    def load(self, source):
        return cx.Agent(cx_export.read_export(source))

    async def answer(self, request):
        session = self.sessions.setdefault(request.session, cx.Session(self.agent))
        session.set_parameters(dict(request.query_params.parameters or {}))
        if event := request.query_input.event.event:
            reply = await session.open(Handler(event=event))
        else:
            reply = await session.send(request.query_input.text.text)
        ending = [{"endInteraction": {}}] if reply.page == "End Session" else []
        intent = {"intent": {"displayName": reply.match.intent}} if reply.match.intent else {}
        return {
            "responseMessages": [*reply.messages, *ending],
            "currentFlow": {"displayName": reply.flow},
            "currentPage": {"displayName": reply.page},
            "match": {"matchType": reply.match.kind, **intent},
            "parameters": {name.upper(): value for name, value in reply.parameters.items()},
        }


class EsFront(Front):
    api, client, path = dialogflow_v2, "dialogflow-es", "projects/p"

    def load(self, source):
        return es.Agent(es_export.read_export(source))

    async def answer(self, request):
        session = self.sessions.setdefault(request.session, es.Session(self.agent))
        query = request.query_input
        event = query.event.name
        return (
            await (session.raise_event(event) if event else session.send(query.text.text))
        ).result


@pytest.fixture(autouse=True)
def no_credentials(monkeypatch):
    """The real search can ask a metadata server."""

    def refuse(**_):
        raise DefaultCredentialsError

    monkeypatch.setattr(google.auth, "default", refuse)


@pytest.fixture
def front():
    started = []

    def start(source):
        started.append((CxFront if (source / "flows").is_dir() else EsFront)(source))
        return started[-1]

    yield start
    for one in started:
        one.server.stop(0).wait()


@pytest.fixture
def bikes():
    """The CX demo, with its planted faults."""
    return Path(botsim_dialogflow.__file__).parent / "cx/demo"


@pytest.fixture(params=["bikes", "pizzeria"])
def source(request):
    """An agent of each edition."""
    return request.getfixturevalue(request.param)
