"""Generated tables, seeded random queries on them, and the same queries worked out in plain Python."""

import operator
from datetime import date
from random import Random

from krpds.store import Graph

TODAY = date(2025, 6, 2)
ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
TOWNS, COLOURS, TAGS = ["Leeds", "York", "Hull"], ["red", "blue", "green"], ["oak", "tin", "wool", "clay"]
LINKS = {"maker": "makers", "item": "items", "~items.maker": "items", "~sales.item": "sales"}
PATHS = {
    "makers": ["town", "staff", "~items.maker", "~items.maker price", "~items.maker ~sales.item amount"],
    "items": ["price", "colour", "tags", "added", "maker", "maker town", "maker staff", "~sales.item amount"],
    "sales": ["amount", "item", "item price", "item tags", "item maker", "item maker town", "item added"],
}
NUMBERS = ("staff", "price", "amount")


def load(folder, **files):
    for name, text in files.items():
        (folder / f"{name}.csv").write_text(text, encoding="utf-8")
    return Graph.load([folder / f"{name}.csv" for name in files])


class World:
    """A record is a dict from each step to its list of values or records."""

    def __init__(self, folder, seed, load=load):
        self.random = random = Random(seed)

        def maybe(*values):
            return [] if random.random() < 0.2 else list(values)

        def named(word, count):
            return [{"name": [f"{word} {chr(65 + n % 26)}{'abc'[n // 26]}"]} for n in range(count)]

        self.kinds = {"makers": named("Maker", 6), "items": named("Item", 24), "sales": named("Sale", 40)}
        for maker in self.kinds["makers"]:
            maker |= {
                "town": maybe(random.choice(TOWNS)),
                "staff": [random.randint(2, 6)],
                "~items.maker": [],
            }
        for item in self.kinds["items"]:
            item["price"], item["colour"] = maybe(random.randint(2, 12) / 2), maybe(random.choice(COLOURS))
            item["tags"], item["~sales.item"] = maybe(*random.sample(TAGS, random.randint(1, 3))), []
            item["added"] = maybe(self.day())
            item["maker"] = maybe(random.choice(self.kinds["makers"][:5]))
            for maker in item["maker"]:
                maker["~items.maker"].append(item)
        for sale in self.kinds["sales"]:
            sale |= {"amount": maybe(random.randint(2, 9)), "item": [random.choice(self.kinds["items"])]}
            sale["item"][0]["~sales.item"].append(sale)
        self.graph = load(folder, **{kind: self.table(rows) for kind, rows in self.kinds.items()})

    def day(self):
        return f"{self.random.randint(2022, 2024)}-0{self.random.randint(1, 4)}-1{self.random.randint(3, 5)}"

    def table(self, rows):
        headings = [heading for heading in rows[0] if heading[0] != "~"]
        lines = [",".join("; ".join(map(str, map(plain, row[h]))) for h in headings) for row in rows]
        return "\n".join([",".join(headings), *lines])

    def names(self, kind, count):
        return [plain(record) for record in self.random.sample(self.kinds[kind], count)]

    def path(self, kind, ends=None):
        paths = [path.split() for path in PATHS[kind]]
        return self.random.choice([path for path in paths if ends is None or path[-1] in ends])

    def filter(self, kind, depth=0):
        random, path = self.random, self.path(kind)
        form, last = random.random() if depth < 2 else 1, path[-1]
        if form < 0.1:
            return {"not": self.filter(kind, depth + 1)}
        if form < 0.25:
            return {random.choice(["any", "all"]): [self.filter(kind, depth + 1) for _ in range(2)]}
        if form < 0.4 and last in LINKS:
            return {"path": path, "some": [self.filter(LINKS[last], depth + 1) for _ in range(2)]}
        if form < 0.5:
            function = random.choice(["count", "sum", "most"]) if last in NUMBERS else "count"
            op, value = random.choice([*ORDERS]), random.randint(0, 5)
            return {"path": path, "aggregate": function, "op": op, "value": value}
        if form < 0.58:
            return {"path": path, "op": "empty"}
        if last in NUMBERS or last == "added":
            value = self.day()[: random.choice([4, 7, 10])] if last == "added" else random.randint(2, 7)
            return {"path": path, "op": random.choice([*ORDERS, "!="]), "value": value}
        values = {"town": TOWNS, "colour": COLOURS, "tags": TAGS}.get(last) or map(
            plain, self.kinds[LINKS[last]]
        )
        return {"path": path, "op": random.choice(["=", "!="]), "value": random.choice([*values]).upper()}

    def query(self):
        random = self.random
        kind = random.choice([*self.kinds])
        query = {"kind": kind, "where": [self.filter(kind) for _ in range(random.randint(0, 2))]}
        function = random.choice(["count", "sum", "average", "least", "most"])
        figure = {"aggregate": function, "path": self.path(kind, NUMBERS)}
        shape = random.choice(["records", "records", "figure", "groups"])
        if shape == "figure":
            return query | {"select": [{"aggregate": "count"}, figure]}
        order = random.choice([figure, {"path": self.path(kind, (*NUMBERS, "added"))}])
        if shape == "groups":
            group = self.path(kind, ("town", "colour", "tags", "maker", "item"))
            if figure["path"][: len(group)] == group:
                figure = {"aggregate": "count"}
            query |= {"group": group, "select": [figure]}
            if random.random() < 0.3:
                query["having"] = [{"aggregate": "count", "op": ">", "value": 2}]
            order = figure
        else:
            query["select"] = [self.path(kind, ("town", "colour", "tags", "maker", "item", "~items.maker"))]
        if random.random() < 0.6:
            query["order"] = order | {"descending": random.random() < 0.5}
        return query | {"limit": random.choice([None, 1, 3]), "offset": random.choice([0, 0, 0, 2])}

    def rows(self, query):
        """The rows, as the name or group and then what is selected; and their total."""
        found = [
            record for record in self.kinds[query["kind"]] if all(meets(record, f) for f in query["where"])
        ]
        if "limit" not in query:
            return [[figure_of(found, figure) for figure in query["select"]]], 1
        if "group" in query:
            groups = {}
            for record in found:
                for value in dict.fromkeys(map(plain, ends([record], query["group"]))):
                    groups.setdefault(value, []).append(record)
            kept = [item for item in groups.items() if len(item[1]) > 2 * ("having" in query)]
            rows = [(members, [value, figure_of(members, query["select"][0])]) for value, members in kept]
        else:
            rows = [([r], [plain(r), cell(ends([r], query["select"][0]))]) for r in found]
        limit = query["limit"]
        if order := query.get("order"):
            by = {"aggregate": "most" if order["descending"] else "least"} | order
            ranked = [(figure_of(members, by), row) for members, row in rows]
            rows = sorted(
                (r for r in ranked if r[0] is not None), key=lambda r: r[0], reverse=order["descending"]
            )
            if limit and len(rows) > limit:
                limit += sum(rank == rows[limit - 1][0] for rank, _ in rows[limit:])
        rows = [row for _, row in rows[:limit]]
        return rows[query["offset"] :], len(rows)


def plain(value):
    return value["name"][0] if isinstance(value, dict) else value


def cell(values):
    return [*map(plain, values)] if values[1:] else plain(values[0]) if values else None


def ends(records, path):
    for step in path:
        records = [
            end for record in {id(record): record for record in records}.values() for end in record[step]
        ]
    return records


def figure_of(records, figure):
    values = ends(records, figure.get("path", []))
    if figure["aggregate"] == "count":
        return len(set(map(plain, values)))
    functions = {"sum": sum, "least": min, "most": max, "average": lambda v: round(sum(v) / len(v), 9)}
    return functions[figure["aggregate"]](values) if values else None


def meets(record, part):
    if "not" in part:
        return not meets(record, part["not"])
    if "any" in part or "all" in part:
        return (any if "any" in part else all)(meets(record, inner) for inner in next(iter(part.values())))
    values = ends([record], part["path"])
    if "some" in part:
        return any(all(meets(end, inner) for inner in part["some"]) for end in values)
    if "aggregate" in part:
        figure = figure_of([record], part)
        return figure is not None and ORDERS[part["op"]](figure, part["value"])
    if part["op"] == "empty":
        return not values
    wanted = part["value"]
    if isinstance(wanted, str):
        size = len(wanted) if part["path"][-1] == "added" else None
        values = [plain(value).upper()[:size] for value in values]
    if part["op"] == "!=":
        return bool(values) and wanted not in values
    return any(ORDERS[part["op"]](value, wanted) for value in values)
