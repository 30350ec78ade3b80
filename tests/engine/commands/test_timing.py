import json

from main import main


def test_timing_adds_the_wall_and_sampling_seconds_to_the_json(tmp_path, capsys, kernels):
    recipe = tmp_path / "recipe.toml"
    model = "\n".join(f"x{place} ~ StudentT(4, 0, 1)" for place in range(20))  # Windows' clock ticks every 16 ms
    recipe.write_text(f'analysis = "custom"\n[options]\ndraws = 5000\nmodel = """{model}"""')
    assert main(["run", str(recipe), "--timing"]) == 0
    timing = json.loads(capsys.readouterr().out)["timing"]
    assert list(timing) == ["wall", "sampling_cpu"]
    assert min(timing.values()) > 0
    assert main(["run", str(recipe), "--json"]) == 0
    assert "timing" not in json.loads(capsys.readouterr().out)
