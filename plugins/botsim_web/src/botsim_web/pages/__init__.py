"""The Streamlit pages. They know the app only through its API."""

from importlib import import_module

import streamlit as st
from flask import Flask
from starlette.types import ASGIApp
from streamlit.web.bootstrap import load_config_options

from botsim_web.access import Access
from botsim_web.config import Limits
from botsim_web.pages.client import Api

# These rank above any file or variable by which Streamlit is configured.
_OPTIONS = {
    "browser.gatherUsageStats": False,
    "client.toolbarMode": "minimal",
    "client.showErrorDetails": "none",
    "client.showErrorLinks": "false",
    # Its CSV would hand a bot's words to a spreadsheet as formulas.
    "client.disableDataExport": True,
    "global.developmentMode": False,
    "logger.level": "warning",
    "server.baseUrlPath": "",
    "server.enableAgentApi": False,
    "server.enableStaticServing": False,
    "server.fileWatcherType": "none",
    "server.headless": True,
    # With both themes, the pages follow the reader's system.
    "theme.light.primaryColor": "#1d5bd0",
    "theme.light.textColor": "#1b2330",
    "theme.light.secondaryBackgroundColor": "#f2f4f7",
    "theme.light.borderColor": "#dfe3e8",
    "theme.dark.primaryColor": "#4580ee",
    "theme.dark.textColor": "#e6eaf0",
    "theme.dark.backgroundColor": "#12161e",
    "theme.dark.secondaryBackgroundColor": "#1d2330",
    "theme.dark.borderColor": "#343c4a",
    "theme.baseFontSize": 15,
    "theme.headingFontSizes": ["1.9rem", "1.35rem", "1.15rem"],
    "theme.metricValueFontSize": "1.7rem",
}


def create_pages(api: Flask, access: Access, limits: Limits) -> ASGIApp:
    load_config_options({**_OPTIONS, "server.maxUploadSize": limits.upload_mb})

    def draw() -> None:
        import_module("botsim_web.pages.frame").draw(
            Api(api, access.token), signed_in=access.public
        )

    return st.App(draw)
