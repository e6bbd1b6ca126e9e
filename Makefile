IS_WINDOWS := $(filter Windows_NT,$(OS))
# On Windows, `python3` is usually only the Microsoft Store's stub.
PYTHON ?= $(if $(IS_WINDOWS),py,python3)
BIN := .venv/$(if $(IS_WINDOWS),Scripts,bin)
CLIENT := vscode-client
NPM := npm --prefix $(CLIENT)

.PHONY: demo test lint test-editor screenshots benchmark model vsix

demo: vsix
	$(BIN)/stlsmith translate "If the temperature exceeds 90, the fan shall be on within 2 seconds."
	@echo "One of the example's logs has a fault, so this check ends with status 1."
	$(BIN)/stlsmith check examples/cruise.req; test $$? -eq 1
	$(BIN)/stlsmith learn examples/settling.req
	@if command -v code >/dev/null; \
	then code --install-extension $(CLIENT)/stlsmith.vsix --force && code examples examples/cruise.req; \
	else echo "To see it in VS Code, install $(CLIENT)/stlsmith.vsix and open examples/cruise.req."; fi

test: lint
	$(BIN)/pytest --ignore tests/editor

lint: .venv/.training $(CLIENT)/node_modules
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(NPM) run lint

test-editor: vsix .venv/.test .tools/code-server .tools/nvim
	@command -v chromium >/dev/null || { echo "The editor tests need chromium on PATH."; exit 1; }
	$(BIN)/pytest tests/editor

screenshots: vsix .venv/.test .tools/code-server
	$(BIN)/python -m tests.editor.screenshots
	STLSMITH_PICTURES=build/pictures $(BIN)/pytest tests/editor/test_vscode_specification.py
	cp build/pictures/testing.png build/pictures/review.png docs/images

benchmark: .venv/.test .tools/scarlet
	$(BIN)/python -m pip install --quiet --editable ".[benchmarks]"
	$(BIN)/python -m compileall -q server
	$(BIN)/python -m benchmarks

model: .venv/.training
	test -f runs/corpus.jsonl || $(BIN)/python -m training.corpus runs/corpus.jsonl --pairs 216000
	$(BIN)/python -m training.train runs/corpus.jsonl runs/model.pt --pairs 216000 \
		--base server/stlsmith/translator/model $(TRAINING)
	$(BIN)/python -m training.export runs/model.pt runs/model
	$(BIN)/python -m training.calibrate runs/model --people $(PEOPLE)
	$(BIN)/python -m training.score --model runs/model training/data/blind/test*.jsonl

vsix: .venv/.runtime $(CLIENT)/node_modules
	rm -rf $(CLIENT)/wheel build
	$(BIN)/python -m pip wheel --quiet --no-deps --wheel-dir $(CLIENT)/wheel .
	$(NPM) run package

.venv/.runtime: pyproject.toml
	test -d $(BIN) || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -m compileall -q server
	touch $@

.venv/.test: .venv/.runtime
	$(BIN)/python -m pip install --quiet --editable ".[test]"
	touch $@

# The shipped model was trained and exported with this torch.
.venv/.training: .venv/.test
	$(BIN)/python -m pip install --quiet torch==2.13.0
	$(BIN)/python -m pip install --quiet --editable ".[training]"
	touch $@

$(CLIENT)/node_modules: $(CLIENT)/package-lock.json
	$(NPM) ci --ignore-scripts --no-audit --no-fund
	touch $@

.tools/scarlet: | .venv/.runtime
	$(BIN)/python -m venv $@
	$(BIN)/python -m pip --python $@ install --quiet scarlet-ltl==0.0.4

.tools/code-server:
	micromamba create --quiet --yes --prefix "$(CURDIR)/$@" --channel conda-forge code-server=4.114.0

.tools/nvim:
	micromamba create --quiet --yes --prefix "$(CURDIR)/$@" --channel conda-forge nvim=0.12.2
