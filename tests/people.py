"""People who play at a real server on loopback, without a browser."""

import http.client
import json

from leprechaun import Replay

CELL = ["cell", "--map", "pond", "--opponents", "planner,greedy", "--set", "max_turns=25"]
PACS = ["pacs", "--opponents", "tactician", "--team", "black", "--set", "max_turns=12"]


def send(address, path, body=None, **headers):
    connection = http.client.HTTPConnection(address.removeprefix("http://"), timeout=60)
    try:
        payload = body if isinstance(body, bytes | None) else json.dumps(body)
        connection.request("GET" if body is None else "POST", path, payload, headers)
        response = connection.getresponse()
        return response.status, response.getheader("Location") or response.read().decode()
    finally:
        connection.close()


class Person:
    def __init__(self, address, query=""):
        self.address, (_, self.path) = address, send(address, f"/games{query}", b"")
        self.states, self.actions = [json.loads(self.ask("state")[1])], []

    def ask(self, route, **body):
        return send(self.address, f"{self.path}/{route}", body or None)

    def choose(self, taste):
        view = self.states[-1]["view"]
        if "reach" in view:
            return "go {} {}".format(*view["reach"][-1 - taste % len(view["reach"])])
        if view["offer"]:
            return "sack " + " ".join(map(str, view["offer"]["suggested"]["sack"]))

        def gap(move):
            offsets = [
                (row - move["cell"][0], col - move["cell"][1]) for row, col in view["leprechauns"]
            ]
            return [max(abs(r), abs(c), abs(r - c)) for r, c in offsets][taste % len(offsets)]

        return min((move for move in view["moves"] if move["isLegal"]), key=gap)["action"]

    def play(self, taste=0, most=None):
        while not self.states[-1]["isOver"] and len(self.actions) != most:
            self.actions.append(self.choose(taste))
            status, state = self.ask("act", step=self.states[-1]["step"], action=self.actions[-1])
            assert status == 200, state
            self.states.append(json.loads(state))
        return self


def logged(folder):
    """Each game's replay, header and decisions."""
    for path in sorted(folder.glob("*.json")):
        header, *decisions = map(
            json.loads, path.with_suffix(".jsonl").read_text(encoding="utf-8").splitlines()
        )
        yield Replay.load(path), header, decisions
