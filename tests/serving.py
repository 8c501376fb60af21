"""`parallel-cr serve` in a process of its own, and a small review for it."""

import json
import re
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryFile
from time import monotonic, sleep
from typing import NamedTuple

from files import run, write

COMMAND = [sys.executable, "-c", "from spacy_parallel_cr.cli.main import main; main()"]
PATIENCE = 120
FOODS = """id,name,parent
FOOD:0,foodstuff,
FOOD:1,cheese,FOOD:0
FOOD:2,raw milk,FOOD:0
FOOD:3,date,FOOD:0
FOOD:4,goat cheese,FOOD:1
FOOD:5,yogurt,FOOD:0
"""
HOSTILE = (
    '🧀 <script>window.hacked = 1</script>\r\n<img src=x onerror="window.hacked = 2"> 👩‍🔬\n\n'
)
TEXTS = {
    "<b>one</b>": f"{HOSTILE}The cheese and the skyr were made from raw milk.",
    "two": "The date was noted. We ate cheese and Skyr, and more cheese.",
    "three": "No date was given for the yogurt.",
}


class Answer(NamedTuple):
    status: int
    headers: dict
    body: bytes

    @property
    def json(self):
        assert self.headers["content-type"] == "application/json"
        return json.loads(self.body)


class Service:
    def __init__(self, *options, port=0):
        self._errors = TemporaryFile("a+b")  # noqa: SIM115
        arguments = [*COMMAND, "serve", "--port", str(port), *map(str, options)]
        self.process = subprocess.Popen(arguments, stderr=self._errors)
        pattern = r"Open http://\S+:(\d+)/"
        wait_until(lambda: re.search(pattern, self.messages) or self.process.poll() is not None)
        assert self.process.poll() is None, self.messages
        self.port = int(re.search(pattern, self.messages)[1])
        self.url = f"http://127.0.0.1:{self.port}/"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(PATIENCE)
        assert "Traceback" not in self.messages, self.messages

    @property
    def messages(self):
        self._errors.seek(0)
        return self._errors.read().decode()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def send(self, path, body=None, **headers):
        """A connection whose answer has not been read."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        data = json.dumps(body).encode() if isinstance(body, dict | list) else body
        headers = {"Content-Type": "application/json"} | {
            name.replace("_", "-"): value for name, value in headers.items()
        }
        connection.request("GET" if body is None else "POST", path, data, headers)
        return connection

    def ask(self, path, body=None, **headers):
        return receive(self.send(path, body, **headers))

    def get(self, path, body=None):
        answer = self.ask(path, body)
        assert answer.status == 200, answer.body
        return answer.json

    def list_statuses(self, number):
        concepts = self.get(f"/review/documents/{number}")["concepts"]
        return [(own["text"], own["id"], own["status"]) for own in concepts]

    def decide(self, action, document=None, words=None, **more):
        """`words` stand for the first mention that has them."""
        if words:
            concepts = self.get(f"/review/documents/{document}")["concepts"]
            found = next(own for own in concepts if own["text"] == words)
            more["mention"] = {key: found[key] for key in ("fragments", "set", "id")}
        return self.get("/review/decisions", {"action": action, "document": document, **more})


def receive(connection):
    response = connection.getresponse()
    headers = {name.lower(): value for name, value in response.getheaders()}
    answer = Answer(response.status, headers, response.read())
    connection.close()
    return answer


def wait_until(condition):
    deadline = monotonic() + PATIENCE
    while not condition():
        assert monotonic() < deadline
        sleep(0.02)


def prepare_review(folder):
    """Annotate TEXTS with FOODS, and give the options with which to review the result."""
    ontology = f"FOOD={write(folder / 'foods.csv', FOODS)}"
    lines = (json.dumps({"id": name, "text": text}) + "\n" for name, text in TEXTS.items())
    texts, found = write(folder / "texts.jsonl", "".join(lines)), Path(folder, "found.jsonl")
    result = run("annotate", texts, "--ontology", ontology, "--sets", "FOOD", "--output", found)
    assert result.exit_code == 0, result.stderr
    return ["--review", found, "--ontology", ontology]


def mark(text, words, concept_id, set_name="FOOD"):
    start = text.index(words)
    return {"fragments": [[start, start + len(words)]], "set": set_name, "id": concept_id}
