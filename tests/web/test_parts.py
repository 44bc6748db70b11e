"""A student's parts in JavaScript, in the WebAssembly kernel under Node."""

from support.parts import run_the_javascript
from support.web import Headless


def test_the_examples_in_the_manual(tmp_path):
    with Headless(tmp_path) as web:
        run_the_javascript(web.ok)
        assert web.ok("%replace allocator linearScan\nwarm(); weigh([4])").value == "129"
        assert "scaledAdd" in web.ok("%emit weigh").text
