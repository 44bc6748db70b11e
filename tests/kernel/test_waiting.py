"""Cells that wait for jobs, timers and files: interrupting them, and bringing them back after a crash."""

from support import wait_until


def restart(kernel):
    kernel.workers()[0].kill()
    wait_until(lambda: not kernel.workers(), "the worker has ended")


def test_waiting_can_be_interrupted_and_leaves_nothing_behind(kernel):
    for cell in [
        "await new Promise((resolve) => setTimeout(resolve, 1e9))",
        "(function again() { queueMicrotask(again) })()",
        "await new Promise(() => setInterval(() => {}, 1))",
    ]:
        assert "Interrupted" in kernel.interrupt(kernel.start(f"console.log('go'); {cell}")).error
        assert kernel.ok("await 1 + 1").value == "2"


def test_a_replay_has_all_but_the_waiting_that_was_interrupted(kernel):
    kernel.ok("let ticks = 0; const first = await Promise.resolve(1); setTimeout(() => ticks++)")
    cell = "setTimeout(() => console.log('go')); setTimeout(() => ticks++, 1e9); const second = await 2"
    kernel.interrupt(kernel.start(cell))
    restart(kernel)
    result = kernel.ok("[first, second, ticks]")
    assert result.value == "[ 1, 2, 1 ]" and "the jobs and timers of In[2] (interrupted)" in result.stderr


def test_a_replay_imports_the_files_as_they_were(kernel, tmp_path):
    module = tmp_path / "size.mjs"
    module.write_text("export const size = 1, here = import.meta.filename")
    assert str(tmp_path.name) in kernel.ok("import { size, here } from './size.mjs'; here").value
    module.write_text("export const size = 2")
    restart(kernel)
    assert kernel.ok("size").value == "1"
    assert kernel.ok("%run size.mjs\nsize").value == "2"


def test_scripts_and_modules_run_together_and_an_unhandled_rejection_fails_them(command, tmp_path):
    (tmp_path / "first.js").write_text("var order = []; setTimeout(() => console.log(order.join()))")
    (tmp_path / "second.mjs").write_text("order.push(await 'module')")
    (tmp_path / "third.js").write_text("order.push('script'); setTimeout(() => Promise.reject('lost'))")
    done = command("run", "first.js", "second.mjs", "third.js", status=1)
    assert done.stdout == "module,script\n"
    assert "'lost' (unhandled promise rejection)" in done.stderr and "third.js:1" in done.stderr
