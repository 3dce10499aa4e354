"""Simulated users who are hard to serve, for BotSIM."""
