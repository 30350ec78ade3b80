"""How the window bears a large table: the longest that its thread is kept from the user in each step.

Usage: python tests/benchmarks/table_window.py [ROWS, FILE or wide].
Times are the GUI thread's CPU time, except where marked.
"""

import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve()
sys.path.insert(0, str(HERE.parents[2]))


def peak_memory():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def measure(path):
    from engine import startup

    startup.start_no_blas_threads()  # as main.py does
    startup.share_memory_between_threads()

    from engine.contract.recipe import Recipe
    from engine.project.document import Document
    from gui.app import application
    from gui.tables.importing import import_file
    from gui.window.main_window import MainWindow

    app = application("light")
    window = MainWindow(Document().with_recipe(Recipe("rate", "Rate")))
    window.show()
    workspace, results = window.workspace, window.results

    def busy(action):
        start = time.thread_time()
        action()
        app.processEvents()
        return 1000 * (time.thread_time() - start)

    def wait(done):
        stalls = []
        while not (done() and results.settled):
            time.sleep(0.005)
            stalls.append(busy(lambda: None))
        return stalls

    def step(name, action, done=lambda: True):
        start, stalls = time.perf_counter(), [busy(action), *wait(done)]
        wall = time.perf_counter() - start
        print(f"  {name:22}{max(stalls):7.1f} ms; done after {wall:.2f} s of wall time; peak {peak_memory():.0f} MB")

    made = []
    step("open the preview", lambda: made.append(import_file(window, workspace, path)))
    dialog = made.pop()
    step("read", lambda: None, lambda: not dialog.jobs.busy)
    step("type every column", lambda: None, lambda: not dialog.view.surveyor.busy)
    step("import and analyse", dialog._finish)
    step("show the table", lambda: workspace.show_table(workspace.recipe.data.id))
    page = window.stage.table_page
    editor = page.commands
    view = page.view
    rows = workspace.recipe.data.rows

    def surveyed():
        return not (view.surveyor.busy or view.heads.jobs.busy or page.asking.jobs.busy)

    def scroll(name):
        frames = [busy(lambda at=at: view.verticalScrollBar().setValue(at)) for at in range(1, rows, rows // 50)]
        print(f"  {name:22}{max(frames):7.1f} ms; median {statistics.median(frames):.1f} ms")

    def scroll_sideways():
        bar = view.horizontalScrollBar()
        places = range(0, bar.maximum() + 1, max(bar.maximum() // 50, 1))
        frames = [busy(lambda at=at: bar.setValue(at)) for at in places]
        print(f"  {'scroll sideways':22}{max(frames):7.1f} ms; median {statistics.median(frames):.1f} ms")

    step("draw the column heads", lambda: None, surveyed)
    scroll("scroll")
    scroll_sideways()
    step("edit a cell", lambda: view.cells.typed.emit(rows // 2, 3, "YES"), surveyed)
    for row in range(10):  # the peak memory includes these steps to undo
        busy(lambda row=row: view.cells.typed.emit(row, 3 + row % 2, "1"))
        wait(surveyed)
    step("undo", workspace.undo, surveyed)
    step("select a column", lambda: view.selectColumn(4))
    step("sort", editor.sort, lambda: surveyed() and not editor.sorting.busy)
    scroll("scroll when sorted")
    view.go_to(rows // 2, 0)
    step("delete a row", editor.delete_rows, surveyed)
    print(f"  {'peak memory':22}{peak_memory():7.0f} MB; {results.finding.rows_used:,} rows analysed")
    results.shut_down()


def write_wide(path):
    """2,000 columns of 2,000 rows."""
    import numpy as np

    names = ",".join(["a", "b", "c", "bought", *(f"x{place}" for place in range(1996))])
    cells = np.random.default_rng(1).normal(size=(2000, 2000))
    cells[:, 3] = cells[:, 3] > 0
    np.savetxt(path, cells, "%.3g", ",", header=names, comments="")


if __name__ == "__main__" and sys.argv[1:] == ["wide"]:
    with tempfile.TemporaryDirectory() as folder:
        write_wide(file := Path(folder, "wide.csv"))
        measure(file)
elif __name__ == "__main__" and sys.argv[1:] and not sys.argv[1].isdigit():
    measure(Path(sys.argv[1]))
elif __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "visits.csv")
        subprocess.run(
            [sys.executable, HERE.with_name("tables.py"), "write", file, *(sys.argv[1:] or ["1000000"])], check=True
        )
        measure(file)
