#!/usr/bin/env bash
# Lints and type-checks the Python, and lints the shell scripts and the GitHub workflows.
set -euo pipefail

tools=${CARGO_TARGET_DIR:-target}/python-tools
python3 -m venv "$tools"
"$tools/bin/pip" install --quiet --disable-pip-version-check -r .ci/requirements.txt

"$tools/bin/ruff" check --no-cache --config scripts/ruff.toml
"$tools/bin/ruff" format --check --no-cache --config scripts/ruff.toml
mapfile -t python < <(git ls-files '*.py')
"$tools/bin/mypy" --strict --cache-dir "$tools/cache" "${python[@]}"

git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck -x

linter=$(command -v actionlint || echo "${CARGO_TARGET_DIR:-target}/actionlint/bin/actionlint")
if [[ ! -x $linter ]] && command -v micromamba >/dev/null; then
  micromamba create --yes --quiet --prefix "$(realpath -m "${linter%/bin/*}")" --channel conda-forge actionlint
fi
if [[ -x $linter ]]; then
  "$linter" .github/workflows/*.yml
else
  echo "Skipped the workflows, as neither actionlint nor micromamba is installed"
fi
