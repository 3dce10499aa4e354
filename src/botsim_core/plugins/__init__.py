"""The hooks, the registry of installed components, and the core's own components."""
