"""Nodes and edges with properties, in the many forms that graph tools write them.

Every form is first put as tables with Gremlin's headings: `~id`, `~label`, `~from` and `~to`.
"""
