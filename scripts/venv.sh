# Sourced by the other scripts: enters the checkout, and its .venv with "$1" installed in it.
cd "$(dirname "$0")/.."
[ -x .venv/bin/python ] || python3 -m venv .venv
. .venv/bin/activate
python -m pip install --quiet --disable-pip-version-check --editable "$1"
# Tests start ptxtool thousands of times, and PYTHONDONTWRITEBYTECODE would slow each.
python -m compileall -q ptxtool
