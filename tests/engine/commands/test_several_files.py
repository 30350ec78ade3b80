import gc
import io
import json
import sys
import tracemalloc

import pytest

from main import main


@pytest.fixture
def rate(tmp_path):
    def written(successes, more=""):
        path = tmp_path / f"{successes}.toml"
        path.write_text(f'analysis = "rate"\n[table]\nsuccesses = [{successes}]\ntrials = [98]\n{more}')
        return str(path)

    return written


def objects(text):
    return [json.loads(line) for line in text.splitlines()]


def test_each_file_gets_a_line_in_order_with_what_it_would_get_alone(rate, capsys):
    files = [rate(29), rate(9), rate(49)]
    assert main(["run", *files, "--json"]) == 0
    results = objects(capsys.readouterr().out)
    assert [result["quantities"]["rate"]["mean"] for result in results] == pytest.approx([0.3, 0.1, 0.5])
    assert main(["run", files[1], "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == results[1]


def test_a_refused_file_gets_an_error_and_the_rest_are_run(rate, tmp_path, capsys):
    wrong = rate(1, '[priors]\nrate = "Beta(-1, 2)"')
    assert main(["run", wrong, str(tmp_path / "absent.toml"), rate(9), "--json"]) == 2
    printed = capsys.readouterr()
    prior, absent, good = objects(printed.out)
    assert list(prior) == ["error"] and prior["error"].startswith("[priors] rate: ")
    assert "Cannot open" in absent["error"]
    assert good["quantities"]["rate"]["mean"] == pytest.approx(0.1)
    assert f"priorwise: {wrong}: [priors] rate: " in printed.err


def test_in_words_each_finding_stands_under_the_name_of_its_file(rate, capsys):
    files = [rate(9), rate(200), rate(49)]
    assert main(["run", *files]) == 2
    printed = capsys.readouterr()
    _, first, refused, last = printed.out.split("==> ")
    assert first.startswith(files[0]) and "about 10%" in first
    assert refused.strip() == f"{files[1]} <==" and files[1] in printed.err
    assert last.startswith(files[2]) and "about 50%" in last


@pytest.mark.parametrize("flag", ["--save", "--draws", "--summaries"])
def test_a_flag_that_writes_one_file_is_refused_before_anything_runs(rate, tmp_path, capsys, flag):
    out = tmp_path / "out.priorwise"
    assert main(["run", rate(1), rate(2), flag, str(out)]) == 2
    printed = capsys.readouterr()
    assert f"{flag} writes one file" in printed.err
    assert not printed.out and not out.exists()


def test_a_line_is_flushed_before_the_next_file_is_read(rate, tmp_path, monkeypatch):
    class Pipe(io.StringIO):
        def flush(self):
            rate(49)  # the second file exists only once the first line is out

    monkeypatch.setattr(sys, "stdout", Pipe())
    assert main(["run", rate(9), str(tmp_path / "49.toml"), "--json"]) == 0
    assert len(objects(sys.stdout.getvalue())) == 2


def test_nothing_of_a_file_is_kept_once_its_line_is_out(rate, monkeypatch):
    held = []

    class Pipe(io.StringIO):
        def write(self, text):
            return len(text)

        def flush(self):
            gc.collect()
            held.append(tracemalloc.get_traced_memory()[0])

    files = [rate(successes) for successes in range(30)]
    assert main(["run", files[0], "--json"]) == 0  # for its imports
    monkeypatch.setattr(sys, "stdout", Pipe())
    tracemalloc.start()
    try:
        assert main(["run", *files, "--json"]) == 0
    finally:
        tracemalloc.stop()
    assert held[29] - held[9] < 20 * 1000  # bytes; one finding takes several thousand
