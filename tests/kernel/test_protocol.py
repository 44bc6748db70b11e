"""The wire protocol, as real clients use and misuse it."""

import random
import signal

import jupyter_kernel_test
import zmq
from jupyter_client.session import Session

from support import PATIENCE
from support.kernel import Kernel


class TestConformance(jupyter_kernel_test.KernelTests):
    kernel_name = "cutaway"
    language_name = "javascript"
    file_extension = ".js"
    code_hello_world = "console.log('hello, world')"
    code_stderr = "console.error('oops')"
    code_generate_error = "null.x"
    code_inspect_sample = "parseInt"
    code_history_pattern = "1?2*"
    supported_history_operations = ("tail", "range", "search")
    completion_samples = [
        {"text": "Math.flo", "matches": ["floor"]},
        {"text": "%gra", "matches": ["%graph"]},
    ]
    complete_code_samples = ["1", "function f() {}", "%help", "'a' // ("]
    incomplete_code_samples = ["function f() {", "`a", "1 +", "f(1,", "if (a)", "/* a"]
    invalid_code_samples = ["1 1", "let = = 3", "}", "'a"]
    code_execute_result = [
        {"code": "1+2+3", "result": "6"},
        {"code": "({a: [1, 'b']})", "result": "{ a: [ 1, 'b' ] }"},
    ]
    code_display_data = [{"code": "%help", "mime": "text/html"}]

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        # The suite gives each message a tenth of a second, which a busy machine can miss.
        receive = cls.kc.iopub_channel.get_msg
        cls.patient_receive = staticmethod(lambda timeout=None: receive(timeout=PATIENCE))

    def execute_helper(self, code, **options):
        self.kc.iopub_channel.get_msg = self.patient_receive
        try:
            return super().execute_helper(code, **options | {"timeout": PATIENCE})
        finally:
            del self.kc.iopub_channel.get_msg

    # The kernel has no pager, and nothing in it clears output.
    test_pager = test_clear_output = None


def send_raw(kernel, kind, content):
    message = kernel.client.session.msg(kind, content)
    kernel.client.shell_channel.send(message)
    return message["header"]["msg_id"]


def test_the_first_cell_of_a_new_kernel_loses_no_output():
    for _ in range(10):
        with Kernel() as kernel:
            assert kernel.run("console.log('first')").stdout == "first\n"


def test_requests_without_optional_fields_are_answered(kernel):
    assert kernel.collect(send_raw(kernel, "execute_request", {"code": "6 * 7"})).value == "42"
    assert kernel.reply(kernel.client.history())["history"] == [[1, 1, "6 * 7"]]
    assert kernel.reply(send_raw(kernel, "complete_request", {"code": "Math.flo"}))["matches"] == ["floor"]
    assert kernel.reply(kernel.client.comm_info())["comms"] == {}


def test_a_silent_cell_runs_unseen_and_uncounted(kernel):
    assert kernel.collect(kernel.send("var quiet = 5; console.log(1); 2", silent=True)).outputs == []
    assert kernel.run("quiet").outputs[0]["execution_count"] == 1


def test_an_error_aborts_the_cells_queued_behind_it_but_no_later_one(kernel):
    failing = kernel.start("var ran = 0; console.log('go'); for (;;);")
    queued = kernel.send("ran = 1")
    # Its reply proves that the kernel has had time to read what was sent before.
    kernel.client.control_channel.send(kernel.client.session.msg("kernel_info_request"))
    assert kernel.client.get_control_msg(timeout=PATIENCE)["content"]["implementation"] == "cutaway"
    assert kernel.interrupt(failing).status == "error"
    assert kernel.collect(queued).status == "aborted"
    assert kernel.run("ran").value == "0"


def test_sigint_interrupts_too(kernel):
    request = kernel.start("console.log('go'); for (;;);")
    kernel.manager.signal_kernel(signal.SIGINT)
    assert "Interrupted" in kernel.collect(request).error


def test_the_heartbeat_goes_on_while_a_cell_runs(kernel):
    request = kernel.start("console.log('go'); for (;;);")
    with kernel.manager.connect_hb() as heartbeat:
        heartbeat.send(b"anyone there?")
        assert heartbeat.poll(PATIENCE * 1000) and heartbeat.recv() == b"anyone there?"
    kernel.interrupt(request)


def test_restart_forgets_everything(kernel):
    kernel.ok("const old = 1")
    kernel.manager.restart_kernel()
    kernel.client.wait_for_ready(timeout=PATIENCE)
    assert kernel.run("typeof old").value == "'undefined'"


def test_malformed_messages_leave_the_session_intact(kernel):
    kernel.ok("var kept = 'yes'")
    ours, forger = kernel.client.session, Session(key=b"another key")
    good = ours.serialize(ours.msg("execute_request", {"code": "1"}))

    def signed(*parts):
        return [b"<IDS|MSG>", ours.sign(list(parts)), *parts]

    generator = random.Random(1)
    messages = [
        [b""],
        [b"<IDS|MSG>"],
        good[:3],
        [good[0], b"not hexadecimal", *good[2:]],
        forger.serialize(forger.msg("execute_request", {"code": "kept = 'forged'"})),
        signed(b"{", b"{}", b"{}", b"{}"),
        signed(b"[]", b"{}", b"{}", b"{}"),
        signed(b'{"msg_type": 7}', b"{}", b"{}", b"{}"),
        signed(b'{"msg_type": "no_such_request"}', b"\xff", b"\xff", b"\xff"),
        signed(good[2], b"{}", b"{}", b"[" * 100_000),
        *([generator.randbytes(generator.randrange(40)) for _ in range(7)] for _ in range(50)),
    ]
    for connect in [kernel.manager.connect_shell, kernel.manager.connect_control]:
        with connect() as socket:
            socket.setsockopt(zmq.RCVTIMEO, PATIENCE * 1000)
            for frames in messages:
                socket.send_multipart(frames)
            ours.send(socket, "kernel_info_request")
            while ours.recv(socket, mode=0)[1]["msg_type"] != "kernel_info_reply":
                pass

    for content in [{}, {"code": 7}, {"code": None, "silent": "no"}]:
        assert kernel.reply(send_raw(kernel, "execute_request", content))["ename"] == "MessageError"
    for kind in ["complete_request", "inspect_request", "is_complete_request", "history_request"]:
        content = {"code": "'😀'.", "cursor_pos": generator.choice([-1, 2, 10**30]), "n": "all"}
        assert "status" in kernel.reply(send_raw(kernel, kind, content))
    assert kernel.run("kept").value == "'yes'"


def test_a_shutdown_request_is_answered_even_during_a_cell(kernel):
    kernel.start("console.log('go'); for (;;);")
    kernel.client.shutdown()
    reply = kernel.client.get_control_msg(timeout=PATIENCE)
    assert reply["content"] == {"status": "ok", "restart": False}
    assert kernel.manager.provisioner.process.wait(PATIENCE) == 0
