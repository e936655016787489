"""A server on loopback for each API, whose every reply a test decides."""

import json
import threading
from collections import Counter
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DROP, ENDLESS = object(), object()
PATHS = {
    "/v1/chat/completions": "chat",
    "/v1/responses": "responses",
    "/v1/messages": "anthropic",
    "/v1/completions": "completions",
}
STREAM = {"Content-Type": "text/event-stream"}


def completion(content, finish_reason="stop", usage=None, model="served-model", **message):
    choice = {
        "index": 0,
        "finish_reason": finish_reason,
        "message": {"role": "assistant", "content": content, **message},
    }
    body = {"id": "1", "object": "chat.completion", "created": 1, "model": model, "choices": [choice]}
    return 200, body | ({"usage": usage} if usage else {}), {}


def error(status, message, headers=None, **fields):
    return status, {"error": {"message": message, **fields}}, headers or {}


def streamed(*events):
    """A stream of these events. Text stands for a piece of content."""
    lines = [": keep-alive"]
    for event in events:
        if isinstance(event, str) and event != "[DONE]":
            event = {"model": "served-model", "choices": [{"delta": {"content": event}}]}
        lines.append(f"data: {event if event == '[DONE]' else json.dumps(event)}")
    return 200, "".join(f"{line}\r\n\r\n" for line in lines).encode(), STREAM


class Server(ThreadingHTTPServer):
    """`script(task_id, tries)` gives a status, a body and headers; or DROP; or None for the right answer."""

    request_queue_size = 64

    def __init__(self, suite):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.ids = {_question(task.conversation): task.task_id for task in suite.tasks()}
        keys = suite.keys()
        self.answers = {key.task_id: key.answer for key in keys}
        self.script = lambda task_id, tries: None
        self.asked, self.bodies, self.headers, self.apis = [], [], [], set()
        # While this is clear, a connection stays open after its reply.
        self.may_close = threading.Event()
        self.may_close.set()
        self.tries = Counter()
        self.lock = threading.Lock()

    def reply(self, body, headers):
        if "prompt" in body:
            question = max((text for text in self.ids if text in body["prompt"]), key=body["prompt"].rfind)
        else:
            question = _question(body.get("messages") or body["input"])
        task_id = self.ids[question]
        with self.lock:
            self.asked.append(task_id)
            self.bodies.append(body)
            self.headers.append(headers)
            self.tries[task_id] += 1
            tries = self.tries[task_id]
        return self.script(task_id, tries) or completion(self.answers[task_id])


def _question(messages):
    return [message["content"] for message in messages if message["role"] == "user"][-1]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        length = int(self.headers["Content-Length"])
        if len(sent := self.rfile.read(length)) < length:  # the client was killed
            return
        self.server.apis.add(PATHS[self.path])
        reply = self.server.reply(json.loads(sent), self.headers)
        if reply is DROP:
            return
        status, body, headers = reply
        if body is ENDLESS:
            self.send_response(status)
            self.end_headers()
            with suppress(ConnectionError):
                while True:
                    self.wfile.write(b" " * 65_536)
            return
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in (
                {"Content-Type": "application/json", "Content-Length": len(data)} | headers
            ).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)
        self.server.may_close.wait()

    def log_message(self, *_):
        pass


@contextmanager
def serving(suite):
    with Server(suite) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.may_close.set()
            server.shutdown()
