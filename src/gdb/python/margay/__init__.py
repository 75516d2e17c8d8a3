"""margay's side of gdb. The work is done in the proxy and the agent, which this asks."""
