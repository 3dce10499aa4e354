"""A parser for the files of the original BotSIM: act map, ontology, templates and goals."""
