import subprocess
import sys
import textwrap
import threading
import time

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtTest import QTest

from engine.project.examples import example
from tests.gui.driver import CONTROL

pytestmark = pytest.mark.usefixtures("kernels")


def messages(draws=1000):
    return example("text-messages").with_value("options", "draws", draws)


def run_of(user):
    return finding.sampling if (finding := user.window.results.finding) else None


def wait_for(user, state):
    user.until(lambda: (run := run_of(user)) and run.state == state and run.count > 10)
    return run_of(user)


def test_traces_grow_before_the_run_ends_and_stop_keeps_them(open_window):
    user = open_window(messages(500_000))
    first = wait_for(user, "sampling")
    assert user.window.results.reply.view == "Traces"
    drawn = user.mark("chain 0", panel=1).x[-1]
    user.until(lambda: user.mark("chain 0", panel=1).x[-1] > drawn)
    assert not run_of(user).final
    assert "R-hat" in user.texts() and "Divergences 0" in user.texts()
    user.click("Stop and keep")
    assert "Stopping" in user.texts() or run_of(user).final
    finding = user.finding()
    assert finding.sampling.state == "stopped" and first.count < finding.sampling.count < 500_000
    assert "stopped early" in finding.warnings[0].text
    user.click("Draw more")
    user.until(lambda: run_of(user) and run_of(user).count > finding.sampling.count)


def test_pause_holds_the_chains_until_resumed(open_window, qtbot):
    user = open_window(messages(500_000))
    wait_for(user, "sampling")
    user.click("Pause")
    wait_for(user, "paused")
    qtbot.wait(300)
    held = run_of(user).count
    qtbot.wait(200)
    assert run_of(user).count == held
    user.click("Resume")
    user.until(lambda: run_of(user).count > held)


def test_a_tab_that_the_user_picked_stays_while_sampling(open_window):
    user = open_window(messages(500_000))
    first = wait_for(user, "sampling")
    user.tab("Belief")
    user.until(lambda: run_of(user).count > first.count + 100)
    assert user.window.results.reply.view == "Belief"


def test_draw_more_continues_the_same_chains_and_replay_shows_them_again(open_window):
    user = open_window(messages())
    before = user.finding().sampling
    user.click("Draw more")
    user.until(lambda: run_of(user) and run_of(user).final and run_of(user).count > before.count)
    after = run_of(user)
    assert after.count == 2 * before.count
    np.testing.assert_array_equal(after.draws("before")[:, : before.count], before.draws("before"))
    user.click("Replay")
    user.until(lambda: run_of(user).count < after.count)
    shown = run_of(user).count
    user.until(lambda: run_of(user).count > shown)
    user.click("End replay")
    time.sleep(0.06)  # a frame falls due before the window hears back
    user.until(lambda: run_of(user).final)
    assert run_of(user).count == after.count


def test_editing_during_sampling_never_shows_the_old_models_result(open_window):
    user = open_window(messages(500_000))
    wait_for(user, "sampling")
    editor = user.named("Model")
    editor.setFocus()
    QTest.keyClick(editor, Qt.Key.Key_End, CONTROL)
    seen = []
    QTest.keyClicks(editor, "gap = after - before")
    assert user.dimmed and user.window.results.finding is None
    user.window.results.changed.connect(lambda: seen.append(user.dimmed or "gap" in run_of(user).names))
    user.until(lambda: len(seen) > 5 and not user.dimmed)
    assert all(seen) and "gap" in run_of(user).names


def test_a_model_error_is_shown_at_its_line(open_window):
    user = open_window(messages())
    user.finding()
    editor = user.named("Model")
    editor.setFocus()
    cursor = QTextCursor(editor.document().findBlockByNumber(1))  # the keys would count wrapped lines
    cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock)
    editor.setTextCursor(cursor)
    QTest.keyClicks(editor, " +")
    assert "line 2" in user.error()
    assert editor.document().findBlock(editor.extraSelections()[0].cursor.selectionStart()).blockNumber() == 1
    user.undo()
    assert user.finding().sampling.converged and not editor.extraSelections()


@pytest.mark.parametrize("method", ["MCMC (NUTS)", "MCMC (Metropolis)"])
@pytest.mark.parametrize("name", ["sign-ups", "support-tickets"])
def test_an_exact_analysis_can_be_sampled_under_its_exact_curve(open_window, name, method):
    user = open_window(example(name))
    exact = user.belief()
    user.click("Change…")
    user.choose("Method", method)
    assert user.finding().sampling.converged
    assert user.belief().mean == pytest.approx(exact.mean, abs=exact.sd / 4)
    assert user.mark("exact")
    user.tab("Belief")
    assert user.mark("exact").y.max() == pytest.approx(user.mark("belief").y.max(), rel=0.25)


def test_changing_the_interval_does_not_sample_again(open_window):
    user = open_window(messages())
    run = user.finding().sampling
    user.click("Change…")
    user.type("Ranges cover", "80")
    assert user.finding().interval == 0.8 and user.finding().sampling is run


def test_deleting_an_analysis_in_mid_run_ends_its_threads(open_window):
    user = open_window(messages(500_000))
    wait_for(user, "sampling")
    user.click("Delete")
    user.until(lambda: not {"analysis", "chains"} & {thread.name for thread in threading.enumerate()})
    assert user.recipe is None


def test_closing_the_window_in_mid_run_exits_cleanly(tmp_path, pytestconfig):
    recipe = tmp_path / "long.toml"
    source = (pytestconfig.rootpath / "resources/examples/text-messages.toml").read_text()
    recipe.write_text(source.replace("[options]", "[options]\ndraws = 500000"))
    script = f"""
        import sys, gui.app, main
        show = gui.app.show_window
        def show_then_close(*given):
            window = show(*given)
            def close_in_mid_run():
                finding = window.results.finding
                if finding and finding.sampling.count > 100 and window.isVisible():
                    print(finding.sampling.state)
                    window.close()
            window.results.changed.connect(close_in_mid_run)
            return window
        gui.app.show_window = show_then_close
        sys.exit(main.main([{str(recipe)!r}]))
    """
    command = [sys.executable, "-c", textwrap.dedent(script)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, cwd=pytestconfig.rootpath)
    assert (done.returncode, done.stdout.strip()) == (0, "sampling"), done.stderr
    assert "Traceback" not in done.stderr
