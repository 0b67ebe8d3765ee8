import json
import os
import subprocess
import sys

# Requests for a model that exists, or nearly all of them would end at the same refusal.
LANGS = {"Restore": ["sk", "ks"], "Transliterate": ["ur"], "Entry": ["sk", "ur"]}
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def test_schemathesis_finds_no_server_error(server, dictionaries, tmp_path):
    spec = server.client.get("/openapi.json").json()
    for name, schema in spec["components"]["schemas"].items():
        for prefix, langs in LANGS.items():
            if name.startswith(prefix):
                schema["properties"]["lang"]["enum"] = langs
    for parameter in spec["paths"]["/v1/document"]["post"]["parameters"]:
        if parameter["name"] == "lang":
            parameter["schema"]["enum"] = ["sk", "ur"]
    (tmp_path / "openapi.json").write_text(json.dumps(spec))
    options = f"--url {server.address} --checks {CHECKS} -n 25 --seed 1 --phases examples,coverage,fuzzing"
    result = subprocess.run(
        [
            sys.executable,
            "-m",
            "schemathesis.cli",
            "run",
            "openapi.json",
            "--suppress-health-check=all",
            *options.split(),
        ],
        cwd=tmp_path,
        env=os.environ | {"NO_PROXY": "127.0.0.1"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert "Tested: 8" in result.stdout
    assert server.log() == ""
