"""Runs BotSIM's conversations on a Dask cluster."""
