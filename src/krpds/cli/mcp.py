"""`krpds mcp`: offer the graph to an agent."""

from importlib.util import find_spec

from krpds.cli.bots import BotOptions
from krpds.cli.options import with_options
from krpds.errors import KrpdsError


@with_options
def mcp(options: BotOptions) -> None:
    """Serve the Model Context Protocol on standard input and output: ask, look up an entity, verify."""
    if find_spec("mcp") is None:
        raise KrpdsError("krpds mcp needs the mcp extra: pip install 'krpds[mcp]'")
    graph = options.load_graph()
    from krpds.server.mcp_tools import create_server

    create_server(graph, options.make_bot).run("stdio")
