"""Stand-ins for a language model: readers of the text, and a server on loopback."""

import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def first_listed(messages):
    """A model that takes the first choice. It makes no trade."""
    question = next(each["content"] for each in messages[::-1] if "Legal" in each["content"])
    if "offers these" in question:
        sack = re.findall(r"\d+", re.search(r"Your sack: (.*?)\.", question)[1])
        return f"ACTION: sack {' '.join(sack)}"
    return "ACTION: " + re.search(r"^- (.*?):", question.split("Legal")[-1], re.M)[1]


class ChatServer(ThreadingHTTPServer):
    """`fault(number)` may give a request another fate: a status, seconds of silence, or a body."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}/v1"
        self.reply, self.finish, self.fault, self.seconds = first_listed, "stop", lambda _: None, 0
        self.requests, self.keys, self.open, self.most_open = [], set(), 0, 0
        self.lock, self.model, self.headers = threading.Lock(), None, set()
        self.count_tokens = lambda _: 100

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Clients time out, and are killed."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, key = self.server, self.headers["Authorization"].removeprefix("Bearer ")
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            server.requests.append(request)
            server.keys.add(key)
            server.headers.update(self.headers.values())
            fault = server.fault(len(server.requests))
            server.open += 1
            server.most_open = max(server.most_open, server.open)
        time.sleep(fault if isinstance(fault, float) else server.seconds)
        with server.lock:
            server.open -= 1
        if isinstance(fault, int):
            self._send(fault, {"error": {"message": f"fault {fault} for the key {key}"}})
        elif isinstance(fault, dict | bytes):
            self._send(200, fault)
        else:
            tokens = server.count_tokens("".join(each["content"] for each in request["messages"]))
            message = {"role": "assistant", "content": server.reply(request["messages"])}
            choice = {"index": 0, "message": message, "finish_reason": server.finish}
            usage = {"prompt_tokens": tokens, "completion_tokens": 3}
            self._send(200, {"choices": [choice], "usage": usage, "model": server.model})

    def _send(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass
