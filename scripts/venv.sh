# Sourced by the other scripts: enters the checkout, and its .venv with "$1" installed in it.
cd "$(dirname "$0")/.."
[ -x .venv/bin/python ] || python3 -m venv .venv
. .venv/bin/activate
# Not editable, so that the example and the tests use the layout that users get.
python -m pip install --quiet --disable-pip-version-check "$1"
