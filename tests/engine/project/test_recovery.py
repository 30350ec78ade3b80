from dataclasses import replace
from itertools import count

import pytest

from engine.project import recovery as module
from engine.project.origin import Origin
from engine.project.recovery import Draft, Recovery, Work, abandoned
from tests.engine.project.samples import full_recipe, noted, project_of


@pytest.fixture
def work(tmp_path):
    return Work(project_of(full_recipe()), Origin(tmp_path / "a.priorwise", "12-ab"), (Draft("Next", "4,"),))


def with_a_cell_changed(work):
    document = work.project.document
    document = document.with_table(document.tables[0].with_cell(0, "shop", "Ulm"))
    return work._replace(project=replace(work.project, document=document))


def test_only_the_work_of_a_copy_that_died_is_offered_and_to_one_copy_only(work):
    alive, dead = Recovery(), Recovery()
    alive.write(work._replace(project=noted(work.project, "alive")))
    dead.write(work)
    assert list(abandoned()) == []
    dead.release()
    (found,) = abandoned()
    assert found.read() == work and list(abandoned()) == []
    found.discard()
    alive.release()
    assert [each.read().project.document.recipes[0].notes for each in abandoned()] == ["alive"]


def test_an_orderly_end_leaves_nothing(work, own_folder):
    recovery = Recovery()
    recovery.write(work)
    recovery.discard()
    assert list((own_folder / "recovery").iterdir()) == []


def test_a_table_is_written_again_only_when_it_changes(work):
    recovery = Recovery()

    def tables_after(work):
        recovery.write(work)
        assert recovery.read() == work
        return {(path.name, path.stat().st_ino) for path in recovery.folder.glob("table*")}

    first = tables_after(work)
    assert tables_after(work._replace(project=noted(work.project, "edited"))) == first
    last = tables_after(with_a_cell_changed(work))
    assert len(first) == len(last) == 2 and len(first & last) == 1


@pytest.mark.parametrize("files_written", [0, 1, 2])
def test_a_second_crash_just_after_recovering_loses_nothing(work, monkeypatch, files_written):
    first = Recovery()
    first.write(work)
    first.release()
    (second,) = abandoned()
    write, written = module.write_archive, count()

    def dying(*given, **options):
        if next(written) == files_written:
            raise SystemExit
        write(*given, **options)

    monkeypatch.setattr(module, "write_archive", dying)
    with pytest.raises(SystemExit):
        second.write(with_a_cell_changed(second.read()))
    second.release()
    assert [each.read() for each in abandoned()] == [work]
