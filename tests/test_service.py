"""`parallel-cr serve`, as a client sees it."""

import json
import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from files import run, write
from serving import COMMAND, HOSTILE, Service, receive, wait_until

from spacy_parallel_cr import errors

pytest.importorskip("fastapi", reason="install the extra `service`")

SETS = "CL,UBERON,HP,pubmed"
TEXTS = [
    f"{HOSTILE}Embryonic stem (ES) cells of the mouse retina. The ES cells died.",
    "Vemurafenib helped patients whose melanoma had BRAF V600E. They had no focal seizures.",
    "",
    "Her mother has type 2 diabetes mellitus\u2028and a small head.",
]


@pytest.fixture(scope="module")
def service():
    with Service("--sets", SETS, "--workers", 2) as running:
        yield running


def run_lines(*arguments):
    result = run(*arguments)
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout.split("\n") if line]


def annotate_by_command(folder, *options):
    lines = "".join(json.dumps({"text": text}) + "\n" for text in TEXTS)
    return run_lines("annotate", write(folder / "text.jsonl", lines), "--to", "jsonl", *options)


@pytest.mark.parametrize(
    ("asked", "options"),
    [
        ({"sets": ["HP"], "context": True}, "--sets HP --context"),
        ({"sets": ["Variant"]}, "--sets Variant"),
        ({"sets": ["pubmed", "CL"], "threshold": 0.9}, "--sets pubmed,CL --threshold 0.9"),
        ({"nested": True, "sentences": True}, f"--sets {SETS} --nested --sentences"),
        (
            {"under": ["HP:0000707"], "xrefs": ["UMLS"]},
            f"--sets {SETS} --under HP:0000707 --xrefs UMLS",
        ),
        ({"not_under": ["CL:0000034"]}, f"--sets {SETS} --not-under CL:0000034"),
    ],
)
def test_the_records_are_the_commands_whatever_was_asked_before(service, tmp_path, asked, options):
    plain = service.get("/annotate", {"texts": TEXTS})
    chosen = service.get("/annotate", {"texts": TEXTS, **asked})
    assert chosen == annotate_by_command(tmp_path, *options.split()) != plain
    assert [service.get("/annotate", {"texts": TEXTS}) for _ in range(3)] == [plain] * 3


def test_one_text_gives_one_record(service):
    record = service.get("/annotate", {"text": TEXTS[0]})
    assert [record] == run_lines("annotate", "--text", TEXTS[0], "--sets", SETS, "--to", "jsonl")
    assert "CL:0002322" in {concept["id"] for concept in record["concepts"]}
    assert service.get("/annotate", {"texts": []}) == []


def test_clients_that_are_served_together_each_get_their_own(service):
    bodies = [{"text": text, "sets": [name]} for text in TEXTS for name in ("HP", "pubmed")] * 4
    with ThreadPoolExecutor(16) as clients:
        together = list(clients.map(lambda body: service.get("/annotate", body), bodies))
    assert together == [service.get("/annotate", body) for body in bodies]


def test_a_table_is_the_commands(service):
    answer = service.ask("/annotate", {"text": TEXTS[1], "to": "csv"})
    assert 'filename="concepts.csv"' in answer.headers["content-disposition"]
    expected = run("annotate", "--text", TEXTS[1], "--sets", SETS, "--to", "csv").stdout_bytes
    assert answer.body == expected


def test_names_and_concepts_are_the_commands(service):
    names = ["small head", "", "neurone", "qqqq"]
    found = service.get("/ground", {"names": names, "sets": ["HP", "CL"], "top": 3})
    assert found == run_lines("ground", *names, "--sets", "HP,CL", "--top", 3, "--to", "jsonl")
    assert found[0]["matches"][0]["id"] == "HP:0000252"
    (concept,) = run_lines("concept", "HP:0000252", "--json")
    assert service.get("/concepts/HP:0000252") == concept
    assert service.get("/concepts/http://purl.obolibrary.org/obo/HP_0000252") == concept


@pytest.mark.parametrize(
    ("path", "body", "status", "message"),
    [
        ("/annotate", {}, 422, 'either "text" or "texts"'),
        ("/annotate", {"text": "a", "texts": []}, 422, 'either "text" or "texts"'),
        ("/annotate", {"text": 5}, 422, "text: "),
        ("/annotate", b'{"text": ', 422, "JSON"),
        ("/annotate", b'{"text": "\xff"}', 422, "JSON"),
        ("/annotate", b"[" * 100_000, 422, "JSON"),
        ("/annotate", b'{"text": "a \\ud800"}', 422, "text"),
        ("/annotate", {"text": "a", "ontology": "X=x.obo"}, 422, "ontology: "),
        ("/annotate", {"text": "a", "sets": ["MONDO"]}, 422, "'MONDO' is not loaded"),
        ("/annotate", {"text": "a", "under": ["X:1"]}, 422, "X:1: not a live concept"),
        ("/annotate", {"text": "a", "threshold": 2}, 422, "threshold: "),
        ("/annotate", {"text": "a", "to": "../x"}, 422, "choose from jsonl"),
        ("/annotate", {"texts": [""] * 1001}, 422, "at most 1000"),
        ("/annotate", {"text": "a" * 5_000_001}, 413, "5,000,000 characters"),
        ("/annotate", {"texts": ["a" * 4_000_000] * 3}, 413, "10,000,000 bytes"),
        ("/annotate", [b" " * 1_000_000] * 11, 413, "10,000,000 bytes"),
        ("/ground", {"names": ["a" * 1001]}, 422, "names.0: "),
        ("/ground", {"names": ["a"], "sets": ["HP"], "species": "mouse"}, 422, "for genes"),
        ("/concepts/NO:1", None, 404, "'NO:1'"),
        ("/page/..%2Fapp.py", None, 404, "Not Found"),
        ("/review", None, 404, "Not Found"),
        ("/docs", None, 404, "Not Found"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_gets_a_short_reason_as_json(service, path, body, status, message):
    # An iterator is sent in chunks, with no length.
    answer = service.ask(path, iter(body) if isinstance(body, list) else body)
    assert (answer.status, len(answer.body) < 1000) == (status, True)
    assert message in answer.json["detail"]


def test_a_form_is_told_to_send_json(service):
    answer = service.ask("/annotate", b"text=retina", Content_Type="text/plain")
    assert (answer.status, "application/json" in answer.json["detail"]) == (422, True)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
        ({"Host": "[::1]:9"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example", "Origin": "http://localhost.other.example"}, 403),
        ({"Host": "192.0.2.1"}, 403),
        ({"Host": "["}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:9"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec_Fetch_Site": "cross-site"}, 403),
    ],
)
def test_only_its_own_page_and_programs_may_use_it(service, headers, status):
    for path, body in [("/health", None), ("/annotate", {"text": "retina"})]:
        answer = service.ask(path, body, **headers)
        assert answer.status == status
        assert "access-control-allow-origin" not in answer.headers


def test_another_site_may_link_to_the_page_but_not_frame_it(service):
    answer = service.ask("/", Sec_Fetch_Site="cross-site", Sec_Fetch_Mode="navigate")
    assert answer.status == 200
    assert "frame-ancestors 'none'" in answer.headers["content-security-policy"]


def test_the_description_has_the_routes_and_their_fields(service):
    described = service.get("/openapi.json")
    assert set(described["paths"]) == {"/health", "/annotate", "/ground", "/concepts/{id}"}
    assert {"413", "422", "503"} <= described["paths"]["/annotate"]["post"]["responses"].keys()
    asked = {"text": TEXTS[1], "alternatives": True, "context": True}
    record = service.get("/annotate", asked)
    (match,) = service.get("/ground", {"names": ["neuron"], "sets": ["CL"], "xrefs": ["FMA"]})[0][
        "matches"
    ]
    answers = {"Record": record, "Mention": record["concepts"][0], "Match": match}
    for name, own in (answers | {"Concept": service.get("/concepts/CL:0000540")}).items():
        assert described["components"]["schemas"][name]["properties"].keys() == own.keys()


def list_workers(service):
    if sys.platform != "linux":
        pytest.skip("the workers are found through /proc")
    tasks = Path(f"/proc/{service.process.pid}/task").glob("*/children")
    children = [int(pid) for file in tasks for pid in file.read_text().split()]
    return [pid for pid in children if b"spawn_main" in Path(f"/proc/{pid}/cmdline").read_bytes()]


def test_a_busy_service_answers_for_its_health_refuses_more_and_stops_cleanly():
    with Service() as service:
        # As busy as with a long document, and for as long as the test needs.
        (worker,) = list_workers(service)
        os.kill(worker, signal.SIGSTOP)
        # Requests with other options are not taken together.
        bodies = [{"text": "retina", "threshold": number / 100} for number in range(65)]
        connections = [service.send("/annotate", body) for body in bodies[:2]]
        wait_until(lambda: service.get("/health")["waiting"] == 1)
        connections += [service.send("/annotate", body) for body in bodies[2:]]
        wait_until(lambda: service.get("/health")["waiting"] == 64)
        answer = service.ask("/annotate", {"text": "retina"})
        assert (answer.status, answer.headers["retry-after"]) == (503, "1")
        assert "busy" in answer.json["detail"]
        # A client that hangs up makes room.
        connections.pop().close()
        wait_until(lambda: service.get("/health")["waiting"] == 63)
        service.process.terminate()
        answers = {(own.status, own.json["detail"]) for own in map(receive, connections)}
        assert answers == {(503, "The service is stopping.")}
        assert service.process.wait() == 0
    assert service.messages.count("\n") == 1
    assert not Path(f"/proc/{worker}").exists()


def test_a_request_that_was_taken_is_answered_before_it_stops(matching_model):
    with Service("--model", matching_model) as service:
        (worker,) = list_workers(service)
        os.kill(worker, signal.SIGSTOP)
        bodies = [{"text": "The lens.", "threshold": number / 10} for number in range(2)]
        connections = [service.send("/annotate", body) for body in bodies]
        wait_until(lambda: service.get("/health")["waiting"] == 1)
        service.process.terminate()
        os.kill(worker, signal.SIGCONT)
        assert [len(receive(own).json["concepts"]) for own in connections] == [1, 1]


def test_a_worker_that_dies_is_replaced(matching_model):
    with Service("--model", matching_model, "--allow-host", "Lab.example") as service:
        (worker,) = list_workers(service)
        os.kill(worker, signal.SIGKILL)
        assert service.get("/annotate", {"text": "The lens."})["concepts"][0]["id"] == "EYE:2"
        assert service.ask("/health", Host="lab.example:80").status == 200
        assert "no log-in" in service.messages


def test_another_address_brings_a_warning(matching_model, service):
    assert "log-in" not in service.messages
    with Service("--model", matching_model, "--host", "0.0.0.0") as open_service:
        assert "no log-in" in open_service.messages
        assert open_service.ask("/health", Host="192.0.2.1").status == 200
        assert open_service.ask("/health", Host="other.example").status == 403


def test_a_port_that_is_taken_is_named():
    with socket.create_server(("127.0.0.1", 0)) as other:
        result = run("serve", "--port", port := other.getsockname()[1])
    assert (result.exit_code, f"port {port}" in result.stderr) == (2, True)


def test_without_the_extra_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda name: None)
    result = run("serve")
    assert (result.exit_code, "[service]" in result.stderr) == (2, True)


def test_the_other_commands_import_nothing_of_it():
    arguments = [sys.executable, "-X", "importtime", *COMMAND[1:], "--version"]
    imported = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr
    assert "spacy_parallel_cr.cli.serve" in imported
    assert not [
        name
        for name in ("fastapi", "uvicorn", "starlette", ".training.")
        if name in imported.replace("spacy.training", "")
    ]
